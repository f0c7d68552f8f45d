"""Turning the decisions and rewards of a user's agents into a recording, event by event."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, cast

from cunning.agent.drawing.canvas import Bounds
from cunning.agent.recording.decision_writer import DecisionWriter
from cunning.agent.recording.drawing_writer import DrawingWriter
from cunning.agent.recording.events import DecisionEvent, Event, FinishEvent, RewardEvent
from cunning.agent.recording.header import Character, Finish, Header
from cunning.agent.recording.identities import Identities
from cunning.agent.recording.looks import MAX_NUMBER, Look, looks_in
from cunning.agent.recording.recording import Recording
from cunning.agent.recording.whereabouts import Point, Whereabouts
from cunning.base.errors import CunningError
from cunning.mind.tables import NONE

OBJECT = "object"  # the kind of every prop that an agent saw


class Transcript:
    """Its recording can be read at any time, once it has a frame."""

    def __init__(self, max_characters: int, box: Bounds | None = None) -> None:
        """Entities are numbered with the characters first, so their room is set aside now.

        With the `box` of an earlier transcript of the game, the field starts as large as that one has grown.
        """
        header = Header(world=None, teams=("", ""), entities=[""] * max_characters)
        self.recording, self._max_characters = Recording(header), max_characters
        self._clock, self._in_frame, self._drawings = _Clock(), set[int](), DrawingWriter(self.recording, box)
        self._whereabouts = Whereabouts(max_characters)
        self._identities, self._decisions = Identities(header, self._whereabouts), DecisionWriter(self.recording)
        self._max_health: dict[int, float] = {}  # by entity
        self._presence: dict[int, _Presence] = {}

    @property
    def box(self) -> Bounds | None:
        """Round all positions so far."""
        return self._drawings.box

    @property
    def is_full(self) -> bool:
        return len(self.recording.header.characters) == self._max_characters

    def add_character(self, character: Character) -> int:
        """Returns the number by which events name it."""
        if self.is_full:
            raise CunningError(f"this recording has room for {self._max_characters:,} characters")
        header = self.recording.header
        header.entities[len(header.characters)] = character.name
        header.characters.append(character.model_copy())
        return len(header.characters) - 1

    def extend(self, events: Sequence[Event], *, has_more: bool = False) -> None:
        """Better than `add` for each: looking ahead, it recognises characters more surely.

        It also notes who is gone, unless it `has_more` events to come at once, in which they may yet have their turn.
        """
        ahead: dict[int, tuple[DecisionEvent, Point | None]] = {}  # by character: its next decision, and its position
        steps: list[tuple[Event, list[Look], Point | None]] = []
        for event in reversed(events):
            looks, following = [], None
            if isinstance(event, DecisionEvent):
                looks, following = _looks_of(event), ahead.get(event.character, (None, None))[1]
                ahead[event.character] = event, looks[0].position
            steps.append((event, looks, following))
        for character, (first, position) in ahead.items():
            self._whereabouts.expect(character, position)
            if not self._identities.has_met(character):
                self._identities.meet(character, first.ids[0])
        for event, looks, following in reversed(steps):
            if isinstance(event, DecisionEvent):
                self._add_decision(event, looks)
                self._whereabouts.expect(event.character, following)
            else:
                self.add(event)
        if not has_more:
            self._note_who_is_gone()

    def _note_who_is_gone(self) -> None:
        for character, presence in self._presence.items():
            is_gone = presence.longest_gap and self._clock.time - presence.last_sign > 1.5 * presence.longest_gap
            self.recording.header.characters[character].gone_from = presence.frame + 1 if is_gone else None

    def add(self, event: Event) -> None:
        if isinstance(event, DecisionEvent):
            self._add_decision(event, _looks_of(event))
        elif isinstance(event, RewardEvent):
            self._decisions.add_reward(max(self.recording.last_frame, 0), event)
        elif len(self.recording.frames):
            self._add_finish(event)

    def _add_finish(self, event: FinishEvent) -> None:
        """What the game drew after the last decision, such as the final score, gets a frame of its own."""
        recording, finishes = self.recording, self.recording.header.finishes
        if self._drawings.is_new(event.drawing):
            recording.frames.add(len(recording.frames), time=self._clock.time)
            self._drawings.add(event.drawing)
            self._in_frame.clear()
        self._decisions.add_finish(max(recording.last_frame, 0), event)
        if presence := self._presence.get(event.character):
            presence.last_decision = math.inf  # the wait for its next fight is no gap
        if event.outcome is not None or event.measures:
            result = {"outcome": cast(Any, event.outcome), "measures": dict(event.measures)}
            finishes.append(Finish(frame=recording.last_frame, character=event.character, **result))

    def _add_decision(self, event: DecisionEvent, looks: list[Look]) -> None:
        rule, row, _ = event.choice
        self._identities.meet(event.character, event.ids[0])
        self._whereabouts.note(event.character, looks[0].position)
        entities, classes = self._entities_of(event, looks)
        frame, target = self._frame_for(event), NONE if rule == NONE else entities[row]
        self._decisions.add_decision(frame, event, entities)
        sense = event.compiled_brain.model.senses.get("health")
        declared = sense.high if sense and sense.high < MAX_NUMBER else 0.0
        self._add_pose(frame, event, looks[0], target, declared)
        seen = [at for at in range(1, len(looks)) if looks[at].position and entities[at] != event.character]
        if seen:
            sighted = [(entities[at], classes[at], looks[at]) for at in seen]
            self._add_props(frame, event.character, looks[0], sighted, declared)
        if event.unread:
            names, values = zip(*event.unread, strict=True)
            words = list(map(self.recording.word, names))
            self.recording.tables["unread"].add(frame, len(words), character=event.character, name=words, value=values)
        self._drawings.include(looks)
        self._note_presence(frame, entities)

    def _note_presence(self, frame: int, entities: list[int]) -> None:
        own, now = self._presence.setdefault(entities[0], _Presence()), self._clock.time
        own.longest_gap, own.last_decision = max(own.longest_gap, now - own.last_decision), now
        for entity in entities:
            if presence := self._presence.get(entity):
                presence.last_sign, presence.frame = now, frame

    def _add_pose(self, frame: int, event: DecisionEvent, look: Look, target: int, declared: float) -> None:
        recording, (x, y) = self.recording, look.position or (0.0, 0.0)
        recording.poses.add(
            frame,
            character=event.character,
            x=x,
            y=y,
            is_nowhere=look.position is None,
            facing=look.angle,
            health=look.health or 0.0,
            max_health=self._max_health_of(event.character, look, declared),
            target=target,
            objective=recording.word(event.objective),
        )

    def _add_props(
        self, frame: int, observer: int, own: Look, sighted: list[tuple[int, str, Look]], declared: float
    ) -> None:
        recording, identities = self.recording, self._identities
        sides = [self._side_of(observer, own, name, look) for _, name, look in sighted]
        targets = [
            None if look.target is None else identities.character_with(look.target, None if side is None else 1 - side)
            for side, (_, _, look) in zip(sides, sighted, strict=True)
        ]
        recording.props.add(
            frame,
            len(sighted),
            kind=recording.word(OBJECT),
            owner=observer,
            level=1,
            entity=[entity for entity, _, _ in sighted],
            name=[recording.word(name) for _, name, _ in sighted],
            x=[look.x for _, _, look in sighted],
            y=[look.y for _, _, look in sighted],
            facing=[look.angle for _, _, look in sighted],
            health=[look.health or 0.0 for _, _, look in sighted],
            max_health=[self._max_health_of(entity, look, declared) for entity, _, look in sighted],
            colour=[0 if side is None else 1 + side for side in sides],
            target=[NONE if target is None else target for target in targets],
        )

    def _side_of(self, observer: int, own: Look, name: str, look: Look) -> int | None:
        """By its `side` or `team` if the observer has one too, or else by the name of its class."""
        ours, theirs = (own.side, look.side) if look.side is not None else (own.team, look.team)
        if ours is None or theirs is None:
            return self._identities.side_of(observer, name)
        return self.recording.header.characters[observer].side ^ (ours != theirs)

    def _max_health_of(self, entity: int, look: Look, declared: float) -> float:
        """As the game gives it; or else the top of the sense's range, or the most that it has had so far."""
        if look.health is None:
            return 0.0
        highest = self._max_health[entity] = look.max_health or max(self._max_health.get(entity, declared), look.health)
        return highest

    def _frame_for(self, event: DecisionEvent) -> int:
        """No frame has two decisions of one agent, or two images, so that stepping reaches each."""
        before, drawings = self._clock.time, self._drawings
        self._clock.advance(event.character, event.moment[2])
        if self._clock.time > before or event.character in self._in_frame or drawings.has_another_image(event.drawing):
            self.recording.frames.add(len(self.recording.frames), time=self._clock.time, **drawings.columns)
            self._in_frame.clear()
        self._in_frame.add(event.character)
        drawings.add(event.drawing)
        return self.recording.last_frame

    def _entities_of(self, event: DecisionEvent, looks: list[Look]) -> tuple[list[int], list[str]]:
        """The entity in each row of its scene, and its class."""
        entities, classes = [event.character], [""]
        for name, count in zip(event.compiled_brain.layout.classes[1:], event.numbers[1:], strict=False):
            if count:
                rows = slice(len(entities), len(entities) + int(count))
                entities += self._identities.entities(event.character, name, event.ids[rows], looks[rows])
                classes += [name] * int(count)
        return entities, classes


def _looks_of(event: DecisionEvent) -> list[Look]:
    return event.looks or looks_in(event.compiled_brain, event.numbers)


@dataclass
class _Presence:
    """When a character last decided or was seen, and how long it has ever paused."""

    frame: int = 0
    last_sign: float = 0.0
    last_decision: float = math.inf
    longest_gap: float = 0.0


class _Clock:
    """One time that never runs back, from games whose clocks start again with each fight."""

    def __init__(self) -> None:
        self.time, self._offset, self._game_times = -math.inf, 0.0, dict[int, float]()

    def advance(self, character: int, now: float) -> None:
        if now < self._game_times.get(character, -math.inf):
            self._offset, self._game_times = self.time + 1.0 - now, {}
        self._game_times[character], self.time = now, max(self.time, now + self._offset)
