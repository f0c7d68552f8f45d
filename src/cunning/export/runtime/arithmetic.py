"""As `mind.arithmetic`. Any operand that is no number (NaN) gives a result that is none."""

from math import inf, nan, pow, sqrt

from cunning.export.runtime.curves import _clamp
from cunning.export.runtime.generated import is_number


def _divide(one: float, other: float) -> float:
    """Godot 3 would stop at a division by zero."""
    return one * inf if other == 0.0 else one / other


def _power(value: float, exponent: float) -> float:
    """Maths libraries differ on NaN, -0 and infinity."""
    if not (is_number(value) and is_number(exponent)):
        return nan
    if abs(value) == 1.0 and abs(exponent) == inf:
        return 1.0
    if value == 0.0 and exponent < 0.0:
        return inf
    return pow(value, exponent)


def _root(value: float) -> float:
    return sqrt(value) if value >= 0.0 else nan


def _lesser(one: float, other: float) -> float:
    return one if one <= other else other if other < one else nan


def _greater(one: float, other: float) -> float:
    return one if one >= other else other if other > one else nan


def _differs(one: float, other: float) -> bool:
    return one < other or one > other


def _length(x: float, y: float, z: float) -> float:
    return sqrt(x * x + y * y + z * z)


def _degree(value: float) -> float:
    return _clamp(value, 0.0, 1.0) if is_number(value) else 0.0


def _finite(value: float) -> float:
    return value if abs(value) < inf else nan
