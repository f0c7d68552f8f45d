"""Which frame of a recording is on show, as time passes."""

from cunning.agent.recording.recording import Recording

SPEEDS = (0.25, 0.5, 1.0, 2.0, 4.0, 8.0, 32.0)
_MAX_TICK = 0.25  # seconds; after a stall it goes on from where it was


class Playback:
    def __init__(self, recording: Recording) -> None:
        self.recording, self.is_playing, self.speed = recording, True, 1.0
        self.seek(0)

    def seek(self, frame: int) -> None:
        self.frame = min(max(frame, 0), self.recording.last_frame)
        self.clock = self.recording.time_of(self.frame)

    def pass_time(self, seconds: float) -> None:
        if self.is_playing:
            self.clock += min(seconds, _MAX_TICK) * self.speed

    def catch_up(self) -> None:
        """Move the frame up to the clock, as far as the recording goes."""
        if self.is_playing and self.clock > self.recording.time_of(self.frame):
            self.frame = max(self.recording.frame_at(self.clock), self.frame)
            self.clock = min(self.clock, self.recording.time_of(self.recording.last_frame) + 1.0)
