"""What the inspector calls an agent of a running game, and which colour it gives it."""

import itertools
from typing import NamedTuple
from weakref import WeakValueDictionary

from cunning.base.errors import CunningError
from cunning.base.names import name_of, shorten


class LoadedTeam:
    """Stands for one call of `load_team`, for as long as the game keeps any of its agents."""

    def __init__(self, name: str) -> None:
        self.name, self._number = name, next(_TEAM_NUMBERS)
        self._side: int | None = None
        _TEAMS[self._number] = self

    def default_side(self) -> int:
        """The teams that the game still has take the two sides in turn, in the order in which it loaded them."""
        if self._side is None:
            self._side = sum(number < self._number for number in list(_TEAMS)) % 2
        return self._side


_TEAMS, _TEAM_NUMBERS = WeakValueDictionary[int, LoadedTeam](), itertools.count()


class Label(NamedTuple):
    name: str | None = None
    side: int | None = None
    team: LoadedTeam | None = None

    def changed(self, name: object, side: object) -> "Label":
        """None leaves that part as it is."""
        if side not in (None, 0, 1):
            raise CunningError(f"'side' must be 0 or 1, not {shorten(repr(side))}")
        return Label(
            self.name if name is None else name_of(name), self.side if side is None else int(side == 1), self.team
        )

    def of_member(self, suffix: object) -> "Label":
        return self._replace(name=f"{self.name} {suffix}") if self.name else self


NO_LABEL = Label()
