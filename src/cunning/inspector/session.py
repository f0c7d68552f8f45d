"""All that one tab holds: its fight, the moment on show, and the character that is being looked at."""

import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, TypeVar

from cunning.agent.recording.file import read_replay
from cunning.agent.recording.recorded_decision import RecordedDecision, RecordedDecisions
from cunning.agent.recording.recording import Recording
from cunning.base.errors import CunningError, Place
from cunning.base.files.atomic import create_folder
from cunning.inspector.arguments import LaunchArguments
from cunning.inspector.brain_files import BrainFile, BrainFiles
from cunning.inspector.brain_swap import brains_on_offer, fits, recast
from cunning.inspector.draft import Draft
from cunning.inspector.jobs import Job
from cunning.inspector.keyboard_player import KeyboardPlayer
from cunning.inspector.playback import Playback
from cunning.inspector.run_summary import read_run_summary
from cunning.inspector.team_editor import TeamEditor
from cunning.inspector.trainer import Trainer
from cunning.lab.match.executor import Progress, draw_of
from cunning.lab.match.replays import title_of
from cunning.worlds.compiled.recorder import FightRecorder
from cunning.worlds.contract import Matchup

T = TypeVar("T")

_AHEAD = 0.015  # seconds of each tick that go to filming what is still to come
_DWELL = 2.0  # seconds of the fight for which an action stays explained
_BETWEEN_FIGHTS = 3.0  # seconds, while a person plays


class Session:
    def __init__(self, opening: LaunchArguments, trainer: Trainer) -> None:
        self.opening, self.trainer, self.index = opening, trainer, opening.fight
        self.character, self.as_coordinator = 0, False  # who is looked at; and whether as its team's coordinator
        self.picks = 0  # how often the user has picked a character, or a brain for one
        self.view = "Learning" if opening.run else ""  # the title of the one on show
        self.spot: tuple[str, int] | None = None  # a file's name and a line, for the editor to go to
        self.notice = ""  # the latest entity that went wrong
        self.revision = 0  # grows whenever frames that were on show are replaced
        self.swaps: dict[int, str] = {}  # by character: a name from `brains_for`
        self.edits: list[int] = []  # the frames at which brains changed
        self.replay: Path | None = None
        self.fight_recorder: FightRecorder | None = None
        self.person: KeyboardPlayer | None = None
        self.playback: Playback | None = None
        self.drafts: dict[str, Draft] = {}  # by key: the text that only the browser holds, as it last reported it
        self.watched: Path | None = None  # the run whose team plays in place of the first
        self.learned_copy: TemporaryDirectory[str] | None = None  # of that team, if the run's folder has been edited
        store = BrainFiles(opening.folders)
        self.team_editor = (
            TeamEditor(opening.names, opening.map_name, store, opening.history) if opening.names else None
        )
        self._own_team_editor = self.team_editor
        self._jobs: list[Job[Any]] = []
        self._ticked, self._rested = time.monotonic(), 0.0
        self._offers: dict[int, list[str]] = {}
        self._explained: tuple[object, RecordedDecision | None] = (None, None)
        if self.team_editor:
            self.begin(self.index)
        elif opening.replays:
            self.open_replay(opening.replays[0])

    @property
    def recording(self) -> Recording:
        assert self.playback
        return self.playback.recording

    @property
    def frame(self) -> int:
        return self.playback.frame if self.playback else 0

    @property
    def is_whole(self) -> bool:
        """Whether the recording reaches the end of its fight."""
        return not self.fight_recorder or self.fight_recorder.result is not None

    @property
    def is_playing(self) -> bool:
        return bool(self.playback and self.playback.is_playing)

    @property
    def moment(self) -> RecordedDecision | None:
        """The latest decision of the character that is looked at.

        Most of a fast character's decisions find nothing to do, so in play it is a recent one that did, if any.
        """
        key = (self.revision, self.frame, self.character, self.as_coordinator, self.is_frame_new, self.is_playing)
        if self._explained[0] != key:
            recording, frame = self.recording, self.frame
            recent = recording.frame_at(recording.time_of(frame) - _DWELL)
            if self.is_playing and not self.as_coordinator:
                frame = max(recording.action_frames(self.character, recent, frame), default=frame)
            character = recording.leader_of(self.character, frame) if self.as_coordinator else self.character
            self._explained = key, None if character is None else self.moments.at(character, frame, self.as_coordinator)
        return self._explained[1]

    @property
    def is_frame_new(self) -> bool:
        """Its decisions are yet to be made."""
        return self.frame == self.recording.last_frame

    def unsaved_names(self) -> list[str]:
        """Of the teams' files whose text in the editor is not the one that is saved."""
        assert self.team_editor
        names = {}
        for file in self.team_editor.files() if self.drafts else ():
            if draft := self.drafts.get(file.key):
                try:
                    saved = self.team_editor.text_of(file)
                except CunningError:
                    saved = draft.base
                if draft.is_unsaved(saved):
                    names[file.key] = file.path.name
        return list(names.values())

    def restore_tab_edits(self) -> None:
        """Those that the browser has kept from before its page was loaded."""
        assert self.team_editor
        drafts = [draft for draft in self.drafts.values() if draft.is_tab_edit]
        if edits := {file: draft.base for draft in drafts if (file := BrainFile.from_key(draft.key)).is_protected}:
            self.team_editor.store.tab_edits |= edits
            self.reload()
            self.begin(self.index)

    def begin(self, index: int) -> None:
        """That fight of the seed's match, from its start."""
        self.index, self.edits, seed = index, [], self.opening.seed
        self.fight_recorder = FightRecorder(self._matchup(), draw_of(seed, "match", index), title_of(seed, index))
        self._show(self.fight_recorder.recording)
        self._go_on(self.fight_recorder)

    def watch(self, index: int) -> None:
        """As the match played it."""
        self.swaps, self.person = {}, None
        self.begin(index)

    def look_at(self, character: int, as_coordinator: bool = False) -> None:
        self.character, self.as_coordinator, self.picks = character, as_coordinator, self.picks + 1

    def open_replay(self, path: Path) -> None:
        self.replay, self.playback, self.notice, self.character, self.as_coordinator = path, None, "", 0, False
        try:
            self._show(read_replay(path))
        except CunningError as error:
            self.notice = str(error)

    def watch_run(self, run: Path) -> None:
        """What a finished run learned, in place of the first team."""
        assert self.team_editor
        learned, copy = read_run_summary(run).learned, None
        folder = learned.folder if learned else run
        if learned and learned.lost:
            raise CunningError(
                "what the run learned was in this file, which is gone", Place(str(folder / learned.lost[0]))
            )
        if learned and learned.edited:
            copy = TemporaryDirectory(prefix="cunning-")
            create_folder(folder := Path(copy.name, run.resolve().name, "learned"), learned.files)
        store = self.team_editor.store
        self._change_teams(TeamEditor([str(folder), *self.team_editor.names[1:]], self.team_editor.map_name, store, []))
        store.folders.append(run.resolve())
        self.watched, self.learned_copy = run, copy

    def leave_run(self) -> None:
        """Back to the team that the inspector was opened on."""
        assert self._own_team_editor
        self._own_team_editor.reload()
        self._change_teams(self._own_team_editor)
        self.watched = None

    def tick(self) -> None:
        now = time.monotonic()
        elapsed, self._ticked = now - self._ticked, now
        if self.team_editor and self.team_editor.has_changed():
            self.reload()
        if not (playback := self.playback):
            return
        playback.pass_time(elapsed)
        if self.person:
            self._play_live(self.person, playback, elapsed)
        else:
            while self.fight_recorder and not self.fight_recorder.result and time.monotonic() < now + _AHEAD:
                self.fight_recorder.step()
        playback.catch_up()
        if self.is_whole and self.is_frame_new and not self.person:
            playback.is_playing = False

    def play_or_pause(self) -> None:
        assert self.playback
        if self.is_whole and self.is_frame_new and not self.person:
            self.playback.seek(0)
        self.playback.is_playing = not self.playback.is_playing

    def step(self, frames: int) -> None:
        if frames > 0 and self.is_frame_new and self.fight_recorder and not self.fight_recorder.result:
            self.fight_recorder.step({self.person.character: self.person.command()} if self.person else None)
        self.seek(self.frame + frames)

    def seek(self, frame: int) -> None:
        """And pause. While a person plays there is no going back."""
        assert self.playback
        self.playback.is_playing = False
        self.playback.seek(self.recording.last_frame if self.person else frame)

    def skip(self, onward: bool) -> None:
        """To where the character that is looked at next, or last, chose something else."""
        changes = self.recording.changes_of(self.character, self.as_coordinator)
        ahead = [frame for frame in changes if frame != self.frame and (frame > self.frame) == onward]
        self.seek((min if onward else max)(ahead, default=self.frame))

    def reload(self) -> None:
        """Take up what has been saved, from the frame on show."""
        assert self.team_editor
        before = self.team_editor.current
        if not self.team_editor.reload():
            return
        self._offers = {}
        if before.setting == self.team_editor.current.setting:
            with suppress(CunningError):  # a swapped brain may no longer fit
                self._recast()
                return
        self._start_afresh()

    def brains_for(self, character: int) -> list[str]:
        if (
            character not in self._offers
            and self.team_editor
            and self.fight_recorder
            and character < len(self.fight_recorder.frame_writer.fight.specs)
        ):
            seat, world, version = (
                self.fight_recorder.frame_writer.fight.specs[character],
                self.fight_recorder.frame_writer.WORLD,
                self.team_editor.current,
            )
            offers, kind = brains_on_offer(version, world), seat.name if world == "arena" else None
            self._offers[character] = [name for name, brain in offers.items() if fits(version, brain, seat.side, kind)]
        return self._offers.get(character, [])

    def swap(self, character: int, name: str) -> None:
        """With an empty name, it gets its own brain back."""
        before, self.picks = self.swaps, self.picks + 1
        self.swaps = {other: own for other, own in before.items() if other != character}
        self.swaps |= {character: name} if name in self.brains_for(character) else {}
        try:
            self._recast()
        except CunningError:
            self.swaps = before
            raise

    def take_over(self, character: int) -> None:
        assert self.fight_recorder and self.playback
        if self.fight_recorder.result and self.is_frame_new:
            self.begin(self.index + 1)
        self.fight_recorder.rewind(self.frame)
        self.edits = [frame for frame in self.edits if frame <= self.frame]
        self.person = KeyboardPlayer(
            character, self.fight_recorder.frame_writer.fight, self.fight_recorder.frame_writer.matchup.manifest
        )
        self.playback.is_playing, self.playback.speed = True, min(self.playback.speed, 1.0)
        self.revision += 1

    def hand_back(self) -> None:
        self.person = None

    def start_job(self, work: Callable[[Progress], T]) -> Job[T]:
        """It ends with the tab."""
        self._jobs = [*(job for job in self._jobs if job.is_running), job := Job(work)]
        return job

    def close(self) -> None:
        for job in self._jobs:
            job.stop()
        self._drop_learned_copy()

    def _show(self, recording: Recording) -> None:
        before, self.playback, self.moments = self.playback, Playback(recording), RecordedDecisions(recording)
        self.playback.speed = before.speed if before else 1.0
        self.revision, self._rested = self.revision + 1, 0.0

    def _go_on(self, fight_recorder: FightRecorder) -> None:
        """With a new fight, or new brains. Unless a person plays, its next decisions are made at once."""
        if self.person:
            self.person.join(fight_recorder.frame_writer.fight, fight_recorder.frame_writer.matchup.manifest)
        else:
            fight_recorder.step()

    def _change_teams(self, team_editor: TeamEditor) -> None:
        self.team_editor = team_editor
        self._drop_learned_copy()
        self._start_afresh()

    def _drop_learned_copy(self) -> None:
        if self.learned_copy:
            self.learned_copy.cleanup()
        self.learned_copy = None

    def _start_afresh(self) -> None:
        self.swaps, self.person, self.character, self.as_coordinator, self._offers = {}, None, 0, False, {}
        self.begin(self.index)

    def _matchup(self) -> Matchup:
        assert self.team_editor
        version = self.team_editor.current
        teams = list(version.teams)
        if self.swaps and self.fight_recorder:
            offers, seats = (
                brains_on_offer(version, self.fight_recorder.frame_writer.WORLD),
                self.fight_recorder.frame_writer.fight.specs,
            )
            for side in {seats[character].side for character in self.swaps}:
                characters = [character for character, seat in enumerate(seats) if seat.side == side]
                named = {at: self.swaps.get(character, "") for at, character in enumerate(characters)}
                brains = {at: offers[name] for at, name in named.items() if name in offers}
                teams[side] = self.team_editor.with_drafts(side, recast(teams[side], len(characters), brains))
        return version.world.matchup(*teams)

    def _recast(self) -> None:
        assert self.fight_recorder and self.playback
        matchup, frame = self._matchup(), self.frame - bool(self.fight_recorder.result and self.is_frame_new)
        self.fight_recorder.rewind(frame)
        self.fight_recorder.swap_brains(matchup)
        self._go_on(self.fight_recorder)
        self.playback.seek(frame)
        self.edits, self.revision = [*(at for at in self.edits if at < frame), frame], self.revision + 1

    def _play_live(self, person: KeyboardPlayer, playback: Playback, elapsed: float) -> None:
        fight_recorder, recording = self.fight_recorder, playback.recording
        assert fight_recorder
        while (
            not fight_recorder.result
            and playback.clock >= recording.time_of(recording.last_frame) + fight_recorder.frame_writer.SECONDS
        ):
            fight_recorder.step({person.character: person.command()})
            if time.monotonic() > self._ticked + _AHEAD:  # on a slow machine the fight slows, and the keys still work
                break
        if fight_recorder.result and playback.is_playing and self.is_frame_new:
            if not self._rested:
                person.tally[(fight_recorder.result.outcome or 0) * (1 - 2 * person.side)] += 1
            self._rested += elapsed
            if self._rested > _BETWEEN_FIGHTS:
                self.begin(self.index + 1)
