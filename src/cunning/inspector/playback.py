"""Which frame of a recording is on show as time passes, and whose decision is explained."""

from itertools import count

from cunning.agent.recording.recorded_decision import RecordedDecision, RecordedDecisions
from cunning.agent.recording.recording import Recording

SPEEDS = (0.25, 0.5, 1.0, 2.0, 4.0, 8.0, 32.0)
_MAX_TICK = 0.25  # seconds; after a stall it goes on from where it was
_HOLD_ACTION = 2.0  # seconds of the fight for which an action stays explained
_REVISIONS = count(1)


class Playback:
    def __init__(self, recording: Recording, before: "Playback | None" = None) -> None:
        """It keeps the speed and the selection of the one `before`."""
        self.recording, self.decisions, self.is_playing = recording, RecordedDecisions(recording), True
        self.speed: float = before.speed if before else 1.0
        self.character: int = 0
        self.as_coordinator: bool = False  # whether the selected character's coordinator is meant
        if before and before.character < len(recording.header.characters):
            self.character, self.as_coordinator = before.character, before.as_coordinator
        self._explained: tuple[object, RecordedDecision | None] = (None, None)
        self.revise()
        self.seek(0)

    @property
    def is_at_last_frame(self) -> bool:
        """Whether the last frame is on show. Its decisions may be yet to be made."""
        return self.frame == self.recording.last_frame

    @property
    def decision(self) -> RecordedDecision | None:
        """The latest decision of the selected character.

        Most of a fast character's decisions find nothing to do, so in play it is a recent one that did, if any.
        """
        key = (self.revision, self.frame, self.character, self.as_coordinator, self.is_at_last_frame, self.is_playing)
        if self._explained[0] != key:
            recording, frame = self.recording, self.frame
            recent = recording.frame_at(recording.time_of(frame) - _HOLD_ACTION)
            if self.is_playing and not self.as_coordinator:
                frame = max(recording.action_frames(self.character, recent, frame), default=frame)
            character = recording.coordinator_of(self.character, frame) if self.as_coordinator else self.character
            decision = None if character is None else self.decisions.at(character, frame, self.as_coordinator)
            self._explained = key, decision
        return self._explained[1]

    def revise(self) -> None:
        """Say that frames which were on show have been replaced."""
        self.revision = next(_REVISIONS)

    def select(self, character: int, as_coordinator: bool = False) -> None:
        self.character, self.as_coordinator = character, as_coordinator

    def seek(self, frame: int) -> None:
        self.frame = min(max(frame, 0), self.recording.last_frame)
        self.clock = self.recording.time_of(self.frame)

    def skip(self, forward: bool) -> None:
        """Pause where the selected character next, or last, chose something else."""
        changes = self.recording.changes_of(self.character, self.as_coordinator)
        ahead = [frame for frame in changes if frame != self.frame and (frame > self.frame) == forward]
        self.is_playing = False
        self.seek((min if forward else max)(ahead, default=self.frame))

    def pass_time(self, seconds: float) -> None:
        if self.is_playing:
            self.clock += min(seconds, _MAX_TICK) * self.speed

    def catch_up(self) -> None:
        """Move the frame up to the clock, as far as the recording goes."""
        if self.is_playing and self.clock > self.recording.time_of(self.frame):
            self.frame = max(self.recording.frame_at(self.clock), self.frame)
            self.clock = min(self.clock, self.recording.time_of(self.recording.last_frame) + 1.0)
