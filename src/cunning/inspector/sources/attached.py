"""A game that is running in another process, which called `cunning.attach`."""

import time
from collections.abc import Mapping

import numpy as np

from cunning.inspector.attached.editor import AttachedEditor
from cunning.inspector.attached.excerpt import Excerpt, Reach
from cunning.inspector.attached.game import AttachedGame
from cunning.inspector.attached.past import Past
from cunning.inspector.editing.team_editor import TeamVersion
from cunning.inspector.playback import Playback
from cunning.inspector.sources.source import Source

# A jump is shown at once with a short excerpt. A long one takes its place when it is ready.
_SHORT, _LONG = Reach(of_all=30, of_selected=20, ahead=0), Reach(of_all=1500, of_selected=1500, ahead=1000)
_TICK_BUDGET = 0.012  # seconds
_REST = 0.3  # seconds after a jump, before the long excerpt is begun
_MAX_DECISIONS = 20_000  # of an excerpt that grows as the game goes on
_MAX_BACKLOG = 1000  # records of the selected agent; a game that is faster than that is followed in jumps
_RECORDS_A_SECOND = 1000  # that following a crowd may cost
_MAX_FIGHT_MARKS = 500
_STEP_SECONDS = 0.15  # of the game's time, by which an excerpt grows while its past is played


class Attached(Source):
    team_editor: AttachedEditor | None

    def __init__(self, game: AttachedGame) -> None:
        super().__init__()
        self.game, self.is_live = game, True
        self.past = Past()  # it stands still unless the page is live, so that nothing is dropped while it is studied
        self._shown: Excerpt | None = None
        self._next: Excerpt | None = None
        self._jump: int | None = None  # a position to go to at the next tick
        self._frame, self._relabelled = 0, game.relabelled  # as they were after the last tick
        self._jumped_at = self._step_due = 0.0
        game.selected[self] = None

    @property
    def is_complete(self) -> bool:
        shown = self._shown
        return bool(self.game.ending and shown and shown.is_done and shown.stop == self.game.past.stop)

    @property
    def timeline(self) -> range:
        return range(self.past.start, self.position + 1 if self.is_live else self.past.stop)

    @property
    def position(self) -> int:
        return self.position_of(self.playback.frame) if self.playback else 0

    def position_of(self, frame: int) -> int:
        assert self._shown
        return max(self._shown.positions[frame], self.past.start)

    def fight_starts(self) -> Mapping[int, int]:
        past, shown = self.past, self.timeline
        every = len(past.fight_starts) // _MAX_FIGHT_MARKS + 1
        numbers = range(-past.first_fight % every, len(past.fight_starts), every)
        starts = {past.fight_starts[at]: past.first_fight + at for at in numbers if past.fight_starts[at] in shown}
        return starts if past.last_fight.number > 1 else {}

    def scrub(self, position: int) -> None:
        assert self.playback
        self._jump, self.is_live, self.playback.is_playing = position, False, False

    def step(self, frames: int) -> None:
        assert self.playback and self._shown
        if frames > 0 and self.playback.is_at_last_frame:
            self._take_newer_past()
            self.scrub(self.past.decision_after(self.position))
        elif frames < 0 and self.playback.frame == 0 and self._shown.rows[0] in self.past.fight_starts:
            self.scrub(self._shown.rows[0] - 1)
        else:
            super().step(frames)

    def play_or_pause(self) -> None:
        assert self.playback and self._shown
        if self.is_over:
            self._jump = self.past.start
        elif not self.playback.is_playing and self._shown.is_thinned:
            self._jump = self.position
        self.is_live, self.playback.is_playing = False, not self.playback.is_playing

    def go_live(self) -> None:
        assert self.playback
        self.is_live = self.playback.is_playing = True
        self._jump = self.game.past.stop - 1

    def decision_rates(self) -> Mapping[int, float] | None:
        assert self._shown
        return self._shown.rates_at(self.position)

    def apply_edit(self, before: TeamVersion) -> None:
        assert self.team_editor
        for path, fingerprint in (
            self.team_editor.fingerprints().items() - self.team_editor.fingerprints(before).items()
        ):
            self.game.send_edit(path, fingerprint)

    def record(self, elapsed: float) -> None:
        game, playback, until = self.game, self.playback, time.monotonic() + _TICK_BUDGET
        if game.in_use.keys() != (self.team_editor.paths if self.team_editor else set()):
            self.team_editor = AttachedEditor(game)
        self.is_live &= not playback or playback.is_playing
        if not (playback and self._shown):
            self.past = game.past
            if game.in_use:
                self._jump_to(self.past.stop - 1)
            return
        game.selected[self] = self._selected
        if (position := self._wanted_position(playback, self._shown)) is not None:
            self._jump_to(position)
        else:
            self._grow(playback, self._shown, until)
            self._prepare_next(self._shown, until)

    def tick(self, elapsed: float) -> None:
        super().tick(elapsed)
        self._frame = self.playback.frame if self.playback else 0

    def close(self) -> None:
        self.game.selected.pop(self, None)

    @property
    def _selected(self) -> int | None:
        return self._shown.agents[self.playback.character] if self._shown and self.playback else None

    def _wanted_position(self, playback: Playback, shown: Excerpt) -> int | None:
        """Where to begin a new excerpt, if the one on show will not do."""
        jump, self._jump = self._jump, None
        if self.is_live:
            past = self.game.past
            is_stale = jump is not None or self._relabelled != self.game.relabelled or shown.is_full
            is_stale |= not shown.fits(past) or shown.stop <= past.last_fight.start
            if is_stale or (shown.is_thinned and shown.selected != self._selected) or self._has_fallen_behind(shown):
                self.past = past
                return past.stop - 1
            return None
        if jump is not None:
            jump = self.past.end_of_turn(min(max(jump, self.past.start), self.past.stop - 1))
            if playback.is_playing or not (shown.is_whole_at(jump) and shown.fits(self.past)):
                return jump
            playback.seek(shown.frame_at(jump))
            return None
        has_moved = playback.frame != self._frame and not shown.is_whole_at(self.position)
        is_stale = shown.is_full or (shown.is_thinned and shown.selected != self._selected) or not shown.fits(self.past)
        return self.past.end_of_turn(self.position) if has_moved or is_stale else None

    def _has_fallen_behind(self, shown: Excerpt) -> bool:
        if time.monotonic() < self._jumped_at + _REST or not shown.is_done:
            return False
        past = self.game.past
        return shown.stop < past.start or past.count_of(self._selected, shown.stop) > _MAX_BACKLOG

    def _jump_to(self, position: int) -> None:
        excerpt = Excerpt(self.game, self.past, position, self._selected, _SHORT, self._shown)
        excerpt.finish()
        if excerpt.positions:  # or else all that is left are rewards
            self._next, self._jumped_at, self._relabelled = None, time.monotonic(), self.game.relabelled
            self._show(excerpt, position)

    def _show(self, excerpt: Excerpt, position: int) -> None:
        selected, before = self._selected, self.playback
        explained = self._shown.rows[row] if before and self._shown and (row := before.position) is not None else None
        stays = before and not before.is_playing and self.position <= position <= self.past.end_of_turn(self.position)
        self._shown = excerpt
        self.show(excerpt.recording)
        assert self.playback
        character = excerpt.character_of(selected)
        self.playback.select(character or 0, bool(before and before.as_coordinator and character is not None))
        self.playback.is_playing = before.is_playing if before else True
        self.playback.seek(excerpt.frame_at(position))
        if stays and explained in excerpt.rows and excerpt.rows.index(explained) < (self.playback.position or 0):
            self.playback.go_to(excerpt.rows.index(explained))  # where the new frame has a later one too
        excerpt.selected = self._selected if character is not None or not excerpt.is_thinned else excerpt.selected

    def _grow(self, playback: Playback, shown: Excerpt, until: float) -> None:
        if shown.is_done:
            shown.selected = self._selected
            if self.is_live:
                self._follow(shown)
            elif playback.is_playing:
                self._play_on(playback, shown)
            else:
                shown.look_ahead(self.position)
        shown.work(until)
        if self.is_live:  # a step is shown when it is whole
            playback.seek(playback.recording.last_frame if shown.is_done else playback.frame)

    def _follow(self, shown: Excerpt) -> None:
        past, now = self.game.past, time.monotonic()
        is_being_replaced = self._next and self._next.stop == shown.stop and self._next.is_catching_up
        if now < self._step_due or is_being_replaced or not past.start <= shown.stop < past.stop:
            return
        if past.count_of(self._selected, shown.stop) <= _MAX_BACKLOG:
            self.past, self._step_due = past, now + len(shown.agents) / _RECORDS_A_SECOND
            shown.go_on_to(past, past.stop)

    def _play_on(self, playback: Playback, shown: Excerpt) -> None:
        seconds, recording = _STEP_SECONDS * playback.speed, playback.recording
        if recording.time_of(recording.last_frame) > playback.clock + seconds:
            return
        if shown.stop == self.past.stop:
            self._take_newer_past()
            self.is_live = shown.stop == self.past.stop and playback.is_at_last_frame and not self.game.ending
        if shown.stop < self.past.start:
            self._jump = self.past.start
        elif shown.stop in self.past.fight_starts:
            self._jump = shown.stop if playback.is_at_last_frame else None
        elif shown.stop < self.past.stop:
            heads = self.past.heads(shown.stop, min(shown.stop + 20_000, self.past.stop))
            times = np.where(heads["brain"] >= 0, heads["now"], np.nan)
            later = np.flatnonzero(np.abs(times - times[np.argmax(heads["brain"] >= 0)]) > seconds)
            shown.go_on_to(self.past, shown.stop + (int(later[0]) if len(later) else len(heads)))

    def _take_newer_past(self) -> None:
        if self._shown and self._shown.is_done:
            self.past = self.game.past

    def _prepare_next(self, shown: Excerpt, until: float) -> None:
        if self._next is None or self._next.selected != self._selected or not self._next.fits(self.past):
            is_short = not (shown.is_all or (shown.reach is _LONG and shown.made_for == self._selected))
            is_wanted = is_short or len(shown.recording.decisions) > _MAX_DECISIONS
            if not is_wanted or time.monotonic() < self._jumped_at + _REST:
                self._next = None
                return
            self._next = Excerpt(self.game, self.past, self.position, self._selected, _LONG, shown)
        following = self._next
        following.work(max(until, time.monotonic() + _TICK_BUDGET / 3))
        if not following.is_done:
            return
        if following.start <= self.position < following.stop:
            self._next = None
            self._show(following, self.position)
        elif self.past.start <= following.stop <= self.position:
            following.is_catching_up = True
            following.go_on_to(self.past, shown.stop)
        else:
            self._next = None
