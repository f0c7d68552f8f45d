"""Telling which objects in the scenes of a user's agents are one and the same, and which are the agents themselves.

An id may be unique only within a class, and many objects have none. So a class holds characters only if its name or
its objects' positions say so. In doubt an object keeps a name of its own, such as `enemy 0`, which is never wrong.
"""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field

from cunning.agent.recording.header import Header
from cunning.agent.recording.looks import Identity, Look
from cunning.base.names import fold

_OWN_SIDE = {"friend", "ally", "allies", "teammate", "mate", "friends", "teammates"}
_OTHER_SIDE = {"enemy", "enemies", "rival", "opponent", "foe", "adversary", "rivals", "opponents", "foes"}
_SAME_PLACE = 1e-4  # as a share of the coordinates, since games round them to 32 bits
_MAX_VOTES = 64  # objects of a class that are tested; then it is settled

Point = tuple[float, float]


@dataclass
class _Known:
    """What a character last said of itself."""

    identity: Identity | None = None
    position: Point | None = None
    stride: float = 0.0  # the longest move between two of its decisions
    has_moved: bool = False


@dataclass
class _Class:
    """A class as one side's agents see it."""

    name: str
    side: int | None  # that of its objects, going by its name
    hits: int = 0  # objects that stood just where a character that they could be did
    misses: int = 0  # objects that were far from all such characters
    entities: dict[object, int] = field(default_factory=dict)

    @property
    def holds_characters(self) -> bool:
        return self.hits + (self.side is not None) > 2 * self.misses


class Identities:
    def __init__(self, header: Header) -> None:
        self._header, self._known = header, dict[int, _Known]()
        self._by_id: defaultdict[Identity, list[int]] = defaultdict(list)
        self._classes: dict[tuple[int, str], _Class] = {}
        self._entities: dict[tuple[str, object, int | None], int] = {}

    def has_met(self, character: int) -> bool:
        return character in self._known

    def meet(self, character: int, identity: Identity | None, position: Point | None) -> None:
        """Note a character's own `self`."""
        known = self._known.setdefault(character, _Known())
        if identity != known.identity:
            if known.identity is not None:
                self._by_id[known.identity].remove(character)
            if identity is not None:
                self._by_id[identity].append(character)
        if position and known.position and position != known.position:
            known.stride, known.has_moved = max(known.stride, math.dist(position, known.position)), True
        known.identity, known.position = identity, position

    def side_of(self, observer: int, name: str) -> int | None:
        return self._class(observer, name).side

    def character_with(self, identity: Identity, side: int | None) -> int | None:
        """The only one with that id, on that side if any has it there."""
        found = [each for each in self._by_id.get(identity, []) if not self._header.characters[each].is_coordinator]
        found = [each for each in found if self._header.characters[each].side == side] or found
        return found[0] if len(found) == 1 else None

    def entities(self, observer: int, name: str, ids: Sequence[Identity | None], looks: Sequence[Look]) -> list[int]:
        """The recording's number for each object of one class in a scene."""
        group = self._class(observer, name)
        if group.hits + group.misses < _MAX_VOTES:
            for identity, look in zip(ids, looks, strict=True):
                self._vote(group, observer, identity, look.position)
        found: list[int] = []
        holds_characters = group.holds_characters
        for place, identity in enumerate(ids):
            character = None
            if identity is None and holds_characters:
                character = self._nearest(group, observer, looks[place].position, len(ids), found)
            elif identity is not None and (holds_characters or (type(identity) is str and group.misses <= group.hits)):
                character = self._with_id(group, observer, identity)
            found.append(self._object(group, place, identity) if character is None else character)
        return found

    def _class(self, observer: int, name: str) -> _Class:
        side = self._header.characters[observer].side
        if (group := self._classes.get((side, name))) is None:
            of_objects = side if fold(name) in _OWN_SIDE else 1 - side if fold(name) in _OTHER_SIDE else None
            group = self._classes[side, name] = _Class(name, of_objects)
        return group

    def _candidates(self, group: _Class, observer: int, identity: Identity | None) -> list[int]:
        """The other characters that it could be. A recorder may have been told no sides."""
        characters = self._header.characters
        everyone = self._known if identity is None else self._by_id.get(identity, ())
        others = [each for each in everyone if each != observer and not characters[each].is_coordinator]
        return [each for each in others if characters[each].side == group.side] or others

    def _vote(self, group: _Class, observer: int, identity: Identity | None, position: Point | None) -> None:
        known = [self._known[each] for each in self._candidates(group, observer, identity)]
        gaps = [(math.dist(position, each.position), each) for each in known if position and each.position]
        if not (position and gaps):
            return
        is_likely = group.side is not None or group.hits  # then a character's first move is no evidence
        if any(gap <= _tolerance(position) for gap, _ in gaps):
            group.hits += 1
        elif all(gap > 2 * each.stride and (each.has_moved or not is_likely) for gap, each in gaps):
            group.misses += 1

    def _fits(self, group: _Class, character: int) -> bool:
        """On another side than the class's name says, it takes positions to show that they are the same."""
        return group.hits > 2 * group.misses or self._header.characters[character].side == group.side

    def _with_id(self, group: _Class, observer: int, identity: Identity) -> int | None:
        own = self._header.characters[observer]
        if group.side == own.side and identity == self._known[observer].identity and not own.is_coordinator:
            return observer
        found = self._candidates(group, observer, identity)
        return found[0] if len(found) == 1 and (type(identity) is str or self._fits(group, found[0])) else None

    def _nearest(
        self, group: _Class, observer: int, position: Point | None, count: int, taken: list[int]
    ) -> int | None:
        found = [each for each in self._candidates(group, observer, None) if self._fits(group, each)]
        if position is None:
            return found[0] if len(found) == count == 1 else None
        gaps = []
        for each in found:
            if (known := self._known[each]).position and each not in taken:
                gap, is_new = math.dist(position, known.position), len(found) == count and not known.has_moved
                if is_new or gap <= 2 * known.stride + _tolerance(position):
                    gaps.append((gap, each))
        return min(gaps)[1] if gaps else None

    def _object(self, group: _Class, place: int, identity: Identity | None) -> int:
        """Both sides see the same `nut 3`, but each has its own `enemy 3`."""
        own_key = (place,) if identity is None else identity
        if (entity := group.entities.get(own_key)) is None:
            if (key := (group.name, own_key, group.side)) not in self._entities:
                self._entities[key] = len(self._header.entities)
                self._header.entities.append(
                    f"{group.name}[{place}]" if identity is None else f"{group.name} {identity}"
                )
            entity = group.entities[own_key] = self._entities[key]
        return entity


def _tolerance(position: Point) -> float:
    return _SAME_PLACE * (abs(position[0]) + abs(position[1]))
