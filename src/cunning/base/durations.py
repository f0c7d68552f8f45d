"""Lengths of time, for people to read."""

_UNITS = (("days", 86400, 2), ("h", 3600, 2), ("min", 60, 2), ("s", 1, 1))  # each from so many of it


def format_duration(seconds: float) -> str:
    """To two figures or so, as in "25 ms", "3.5 min" or "14 h"."""
    name, length = next(((name, length) for name, length, least in _UNITS if seconds >= least * length), ("ms", 1e-3))
    amount = seconds / length
    return f"{amount:,.0f} {name}" if amount >= 10 else f"{amount:.2g} {name}"
