"""A list of names for the entries of an observation or an action."""

from collections.abc import Iterable

from cunning.base.errors import CunningError
from cunning.base.names import fold, shorten

UNUSED = "_"


class Names:
    def __init__(self, names: Iterable[str], origin: str) -> None:
        """`origin` is the flag or the parameter that gave them."""
        if isinstance(names, str) or not isinstance(names, Iterable):
            raise CunningError(f"{origin} must be a function or a list of names, not {shorten(repr(names))}")
        self.names, self.origin = list(names), origin
        self.positions: dict[str, int] = {}  # by folded name
        for position, name in enumerate(self.names):
            if not (isinstance(name, str) and name.isidentifier()):
                advice = f"use letters, digits and underscores, or {UNUSED} for an entry that the brain does not use"
                raise CunningError(f"{origin} has {shorten(repr(name))}, which is no name; {advice}")
            if name != UNUSED and self.positions.setdefault(fold(name), position) != position:
                raise CunningError(f"{origin} has '{shorten(name)}' twice; give each entry a name of its own")

    @property
    def used(self) -> list[str]:
        return [self.names[position] for position in self.positions.values()]

    def require_count(self, count: int, what: str, space: object) -> None:
        if len(self.names) != count:
            raise CunningError(
                f"{self.origin} needs {count} name{'s' * (count != 1)}, and has {len(self.names) or 'none'}: "
                f"one for each {what}, in order, with {UNUSED} for any that the brain does not use. "
                f"The space is {' '.join(str(space).split())[:300]}"
            )
