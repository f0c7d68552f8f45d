"""Where each character's decisions lie in a recording, so that finding one takes no search through the others'."""

from array import array
from bisect import bisect_left
from collections.abc import Sequence
from enum import IntEnum

from cunning.agent.recording.header import Header
from cunning.agent.recording.tables import Table
from cunning.mind.tables import NONE

_COLUMNS = ["member", "as_coordinator", "rule", "brain", "action", "move", "entity", "recipient", "result"]


class Result(IntEnum):
    """What the world did with a chosen action."""

    GIVEN = 0  # it holds until the next decision, or the world says no more
    BEGUN = 1  # as a cast or a blow: each such decision is another one
    WAITING = 2  # it could not begin yet


class Positions:
    """Rows of the table of decisions, in order, that belong to one character or coordinator."""

    def __init__(self) -> None:
        self.all, self.acted = array("q"), array("q")
        self.new = array("q")  # those that began an action, or found another action or target than just before
        self.last_choice: object = None


class DecisionIndex:
    """It catches up with the table whenever it is asked."""

    def __init__(self, header: Header, decisions: Table) -> None:
        self._header, self._decisions = header, decisions
        self._positions: dict[tuple[int, bool], Positions] = {}
        self._count = self._cuts = 0

    def of(self, character: int, as_coordinator: bool = False) -> Positions:
        """With `as_coordinator`, those of its coordinator, whoever led at the time."""
        if (self._count, self._cuts) != (len(self._decisions), self._decisions.cuts):
            self._catch_up()
        return self._positions.get(self.key_of(character, as_coordinator), _NO_POSITIONS)

    def key_of(self, character: int, as_coordinator: bool) -> tuple[int, bool]:
        """A side shares its coordinator, except in the hunt, where each priest has its own."""
        is_shared = as_coordinator and self._header.world != "hunt"
        return self._header.characters[character].side if is_shared else character, as_coordinator

    def _catch_up(self) -> None:
        if self._cuts != self._decisions.cuts:
            self._positions, self._count, self._cuts = {}, 0, self._decisions.cuts
        rows = self._decisions.rows[self._count :][_COLUMNS].tolist()
        for position, row in enumerate(rows, start=self._count):
            member, as_coordinator, rule, brain, action, move, entity, recipient, result = row
            key = self.key_of(member, as_coordinator)
            own = self._positions.get(key) or self._positions.setdefault(key, Positions())
            choice = None if rule == NONE else (brain, action, move, entity if recipient == NONE else recipient)
            own.all.append(position)
            if choice:
                own.acted.append(position)
                if choice != own.last_choice or result == Result.BEGUN:
                    own.new.append(position)
            own.last_choice = choice
        self._count += len(rows)


_NO_POSITIONS = Positions()


def last_before(positions: Sequence[int], end: int) -> int | None:
    return positions[at - 1] if (at := bisect_left(positions, end)) else None


def between(positions: Sequence[int], start: int, end: int) -> Sequence[int]:
    return positions[bisect_left(positions, start) : bisect_left(positions, end)]
