"""The frame on show: which decision stands for each character. The field, the cards and the views all ask here."""

from typing import Any

from cunning.agent.recording.choices import Choice, choices_at
from cunning.agent.recording.decision_index import Result, between, last_before
from cunning.agent.recording.marks import Control, controls_at
from cunning.agent.recording.presence import has_no_health, has_stopped, is_down
from cunning.agent.recording.recording import Recording

_HOLD_ACTION = 2.0  # seconds of the fight for which an action stays explained


class Moment:
    def __init__(self, recording: Recording, frame: int, is_playing: bool, picked: int | None) -> None:
        self._recording, self.frame, self._is_playing, self._picked = recording, frame, is_playing, picked
        recent = recording.frame_at(recording.time_of(frame) - _HOLD_ACTION * max(recording.header.speed, 1.0))
        self._recent, self._end = recording.decisions.start_of(recent), recording.decisions.start_of(frame + 1)
        self._controls = controls_at(recording, frame)
        self._poses: dict[int, Any] | None = None
        self._choices: list[Choice | None] | None = None

    def control_of(self, character: int, as_coordinator: bool = False) -> Control:
        return self._controls[self._recording.index.key_of(character, as_coordinator)]

    def pose_of(self, character: int) -> Any:
        if self._poses is None:
            poses = self._recording.poses_at(self.frame)
            self._poses = dict(zip(poses["character"].tolist(), poses, strict=True))
        return self._poses.get(character)

    def has_fallen(self, character: int) -> bool:
        return has_no_health(self.pose_of(character))

    def is_down(self, character: int) -> bool:
        """Whether it has fallen, or is gone from a user's game."""
        return is_down(self._recording, character, self.pose_of(character), self.frame)

    def has_stopped(self, character: int) -> bool:
        """Whether the game goes on, and has long ceased to ask it."""
        position = last_before(self._recording.index.of(character).all, self._end)
        return position is not None and has_stopped(self._recording, character, position, self.frame)

    def is_past(self, character: int, frame: int) -> bool:
        """Whether its decision in that frame holds no more. Some decide with no health, as when they are raised."""
        return frame < self.frame and (self.is_down(character) or self.has_stopped(character))

    def position_of(self, character: int, as_coordinator: bool = False) -> int | None:
        """The row of the one that was picked, or else of its latest decision. None while a person plays it.

        Most of a fast character's decisions find nothing to do, so in play it is a recent one that did, if any.
        Of several in the frame, it is the first that began an action.
        """
        own, rows = self._recording.index.of(character, as_coordinator), self._recording.decisions.rows
        if self._picked is not None and between(own.all, self._picked, self._picked + 1):
            return self._picked
        latest = last_before(own.all, self._end)
        if latest is None or self.control_of(character, as_coordinator).played_since is not None:
            return None
        if self._is_playing and not as_coordinator and (held := last_before(own.acted, self._end)) is not None:
            latest = held if held >= self._recent else latest
        newest = last_before(own.new, latest + 1)
        while newest is not None and rows["frame"][newest] == rows["frame"][latest] == self.frame:
            latest = newest if rows["result"][newest] == Result.BEGUN else latest
            newest = last_before(own.new, newest)
        return latest

    @property
    def choices(self) -> list[Choice | None]:
        """By character: what that decision chose. None for one that has fallen, or that no brain is deciding for."""
        if self._choices is None:
            everyone = range(len(self._recording.header.characters))
            positions = [at for at in map(self.position_of, everyone) if at is not None]
            choices = choices_at(self._recording, positions)
            found = {each.character: each for each in choices if not self.is_past(each.character, each.frame)}
            self._choices = list(map(found.get, everyone))
        return self._choices
