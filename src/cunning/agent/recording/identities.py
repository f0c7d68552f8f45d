"""Telling which objects in the scenes of a user's agents are one and the same, and which are the agents themselves.

An id may be unique only within a class, and many objects have none. So a class holds characters only if its name or
its objects' positions say so. In doubt an object keeps a name of its own, such as `enemy 0`, which is never wrong.
"""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, cast

import numpy as np

from cunning.agent.recording.header import Header
from cunning.agent.recording.looks import Identity, Look
from cunning.agent.recording.whereabouts import Point, Whereabouts
from cunning.base.names import fold

_OWN_SIDE = {"friend", "ally", "allies", "teammate", "mate", "friends", "teammates"}
_OTHER_SIDE = {"enemy", "enemies", "rival", "opponent", "foe", "adversary", "rivals", "opponents", "foes"}
_MAX_VOTES, _MAX_TESTED = 64, 2_000  # objects of a class; then it is settled whether they are characters
_CLEARLY_NEARER = 4  # times


@dataclass
class _Class:
    """A class as one side's agents see it."""

    name: str
    side: int | None  # that of its objects, going by its name
    hits: int = 0  # objects that stood just where a character that they could be did
    misses: int = 0  # objects that were far from all such characters
    tested: int = 0
    entities: dict[object, int] = field(default_factory=dict)

    @property
    def holds_characters(self) -> bool:
        return self.hits + (self.side is not None) > 2 * self.misses


class Identities:
    def __init__(self, header: Header, whereabouts: Whereabouts) -> None:
        self._header, self._whereabouts = header, whereabouts
        self._ids: dict[int, Identity | None] = {}  # by character
        self._on_side: dict[int | None, Any] = {}  # the characters that have been met; all of them under None
        self._by_id: defaultdict[Identity, list[int]] = defaultdict(list)
        self._classes: dict[tuple[int, str], _Class] = {}
        self._entities: dict[tuple[str, object, int | None], int] = {}

    def has_met(self, character: int) -> bool:
        return character in self._ids

    def meet(self, character: int, identity: Identity | None) -> None:
        """Note the id of a character's own `self`."""
        if character not in self._ids:
            self._on_side.clear()
        if identity != (before := self._ids.get(character)) and not self._header.characters[character].is_coordinator:
            if before is not None:
                self._by_id[before].remove(character)
            if identity is not None:
                self._by_id[identity].append(character)
        self._ids[character] = identity

    def side_of(self, observer: int, name: str) -> int | None:
        return self._class(observer, name).side

    def character_with(self, identity: Identity, side: int | None) -> int | None:
        """The only one with that id, on that side if any has it there."""
        found = self._by_id.get(identity, [])
        found = [each for each in found if self._header.characters[each].side == side] or found
        return found[0] if len(found) == 1 else None

    def entities(self, observer: int, name: str, ids: Sequence[Identity | None], looks: Sequence[Look]) -> list[int]:
        """The recording's number for each object of one class in a scene."""
        group = self._class(observer, name)
        if group.hits + group.misses < _MAX_VOTES and group.tested < _MAX_TESTED:
            for identity, look in zip(ids, looks, strict=True):
                self._vote(group, observer, identity, look.position)
        holds_characters = group.holds_characters
        by_place = self._by_position(group, observer, ids, looks) if holds_characters and None in ids else {}
        names = Counter(look.name for look in looks) if None in ids else Counter()
        found: list[int] = []
        for place, identity in enumerate(ids):
            character = by_place.get(place)
            if identity is not None and (holds_characters or (type(identity) is str and group.misses <= group.hits)):
                character = self._with_id(group, observer, identity)
            own_name = looks[place].name if names[looks[place].name] == 1 else None
            found.append(self._object(group, place, identity, own_name) if character is None else character)
        return found

    def _class(self, observer: int, name: str) -> _Class:
        side = self._header.characters[observer].side
        if (group := self._classes.get((side, name))) is None:
            of_objects = side if fold(name) in _OWN_SIDE else 1 - side if fold(name) in _OTHER_SIDE else None
            group = self._classes[side, name] = _Class(name, of_objects)
        return group

    def _candidates(self, group: _Class, observer: int, identity: Identity | None) -> Any:
        """The other characters that it could be. A recorder may have been told no sides."""
        characters = self._header.characters
        if identity is not None:
            others = [each for each in self._by_id.get(identity, ()) if each != observer]
            return [each for each in others if characters[each].side == group.side] or others
        if group.side not in self._on_side:
            everyone = [each for each in self._ids if not characters[each].is_coordinator]
            on_side = [each for each in everyone if characters[each].side == group.side]
            self._on_side[group.side] = np.array(on_side or everyone, int)
        return (listed := self._on_side[group.side])[listed != observer]

    def _vote(self, group: _Class, observer: int, identity: Identity | None, position: Point | None) -> None:
        group.tested += 1
        if not (position and len(candidates := self._candidates(group, observer, identity))):
            return
        (gaps,), reach = self._whereabouts.gaps([position], candidates), self._whereabouts.reach[candidates]
        is_likely = group.side is not None or group.hits  # then it is no evidence that a character has begun to move
        if not gaps.all():
            group.hits += 1
        elif np.isfinite(gaps).any() and (gaps > reach).all() and (reach.all() or not is_likely):
            group.misses += 1

    def _fits(self, group: _Class, character: int) -> bool:
        """On another side than the class's name says, it takes positions to show that they are the same."""
        return group.hits > 2 * group.misses or self._header.characters[character].side == group.side

    def _with_id(self, group: _Class, observer: int, identity: Identity) -> int | None:
        own = self._header.characters[observer]
        if group.side == own.side and identity == self._ids[observer] and not own.is_coordinator:
            return observer
        found = self._candidates(group, observer, identity)
        return found[0] if len(found) == 1 and (type(identity) is str or self._fits(group, found[0])) else None

    def _by_position(
        self, group: _Class, observer: int, ids: Sequence[Identity | None], looks: Sequence[Look]
    ) -> dict[int, int]:
        """The character at each place in the class, where one is clearly nearer to that object than any other."""
        candidates = self._candidates(group, observer, None)
        if not (len(candidates) and self._fits(group, candidates[0])):
            return {}
        positions = {place: at for place, look in enumerate(looks) if ids[place] is None and (at := look.position)}
        if not positions:
            return {0: int(candidates[0])} if len(candidates) == len(ids) == 1 else {}
        gaps, rows = self._whereabouts.gaps(list(positions.values()), candidates), np.arange(len(positions))
        nearest, reach = gaps.argmin(axis=1), self._whereabouts.reach[candidates]
        if len(candidates) == len(ids):  # all are in sight, so one that has yet to move may be anywhere
            reach[reach == 0] = np.inf
        least, gaps[rows, nearest] = gaps[rows, nearest], np.inf
        is_clear = (least <= reach[nearest]) & (_CLEARLY_NEARER * least < gaps.min(axis=1))
        found = {int(candidates[nearest[at]]): place for at, place in enumerate(positions) if is_clear[at]}
        return {place: character for character, place in found.items()}

    def _object(self, group: _Class, place: int, identity: Identity | None, name: Identity | None) -> int:
        """Both sides see the same `nut 3`, but each has its own `enemy 3`. A name stands in for a missing id."""
        if identity is not None:
            own_key, title = cast(object, identity), f"{group.name} {identity}"
        elif name is not None:
            own_key, title = ("name", name), str(name)
        else:
            own_key, title = (place,), f"{group.name}[{place}]"
        if (entity := group.entities.get(own_key)) is None:
            if (key := (group.name, own_key, group.side)) not in self._entities:
                self._entities[key] = len(self._header.entities)
                self._header.entities.append(title)
            entity = group.entities[own_key] = self._entities[key]
        return entity
