"""All that one tab holds: its fight, the frame on show, and the selected character."""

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
from cunning.inspector.brain_swap import available_brains, fits, with_brains
from cunning.inspector.draft import Draft
from cunning.inspector.jobs import Job
from cunning.inspector.keyboard_player import KeyboardPlayer
from cunning.inspector.playback import Playback
from cunning.inspector.run_summary import read_run_summary
from cunning.inspector.team_editor import TeamEditor
from cunning.inspector.trainer import Trainer
from cunning.lab.match.executor import Progress, seeding_of
from cunning.lab.match.replays import title_of
from cunning.worlds.compiled.recorder import FightRecorder
from cunning.worlds.contract import Matchup

T = TypeVar("T")

_STEP_BUDGET = 0.015  # seconds of each tick that go to recording the fight ahead of the playback
_HOLD_ACTION = 2.0  # seconds of the fight for which an action stays explained
_BETWEEN_FIGHTS = 3.0  # seconds, while a person plays


class Session:
    def __init__(self, arguments: LaunchArguments, trainer: Trainer) -> None:
        self.arguments, self.trainer, self.index = arguments, trainer, arguments.fight
        self.character, self.as_coordinator = 0, False  # who is selected, and whether its coordinator is meant
        self.selection_count = 0  # how often the user has picked a character, or a brain for one
        self.view = "Learning" if arguments.run else ""  # the title of the one on show
        self.edit_location: tuple[str, int] | None = None  # a file's name and a line, for the editor to go to
        self.error = ""  # the latest one, for the page's header
        self.revision = 0  # grows whenever frames that were on show are replaced
        self.swaps: dict[int, str] = {}  # by character: a name from `brains_for`
        self.edits: list[int] = []  # the frames at which brains changed
        self.replay: Path | None = None
        self.fight_recorder: FightRecorder | None = None
        self.player: KeyboardPlayer | None = None
        self.playback: Playback | None = None
        self.drafts: dict[str, Draft] = {}  # by key: the text that only the browser holds, as it last reported it
        self.watched: Path | None = None  # the run whose team plays in place of the first
        self.learned_copy: TemporaryDirectory[str] | None = None  # of that team, if the run's folder has been edited
        store = BrainFiles(arguments.folders)
        self.team_editor: TeamEditor | None = None
        if arguments.names:
            self.team_editor = TeamEditor(arguments.names, arguments.map_name, store, arguments.history)
        self._own_team_editor = self.team_editor
        self._jobs: list[Job[Any]] = []
        self._last_tick, self._since_fight_end = time.monotonic(), 0.0
        self._swap_options: dict[int, list[str]] = {}
        self._explained: tuple[object, RecordedDecision | None] = (None, None)
        if self.team_editor:
            self.start_fight(self.index)
        elif arguments.replays:
            self.open_replay(arguments.replays[0])

    @property
    def recording(self) -> Recording:
        assert self.playback
        return self.playback.recording

    @property
    def frame(self) -> int:
        return self.playback.frame if self.playback else 0

    @property
    def is_complete(self) -> bool:
        """Whether the recording reaches the end of its fight."""
        return not self.fight_recorder or self.fight_recorder.result is not None

    @property
    def is_playing(self) -> bool:
        return bool(self.playback and self.playback.is_playing)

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

    @property
    def is_at_last_frame(self) -> bool:
        """Whether the last frame is on show. Its decisions are yet to be made."""
        return self.frame == self.recording.last_frame

    def is_played(self, character: int) -> bool:
        return self.player is not None and self.player.character == character

    def unsaved_names(self) -> list[str]:
        """The names of the teams' files whose text in the editor is not the one that is saved."""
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
        """Apply the tab edits that the browser has kept from before its page was loaded."""
        assert self.team_editor
        drafts = [draft for draft in self.drafts.values() if draft.is_tab_edit]
        if edits := {file: draft.base for draft in drafts if (file := BrainFile.from_key(draft.key)).is_protected}:
            self.team_editor.store.tab_edits |= edits
            self.reload()
            self.start_fight(self.index)

    def start_fight(self, index: int) -> None:
        """Play that fight of the seed's match, from its start."""
        self.index, self.edits, seed = index, [], self.arguments.seed
        self.fight_recorder = FightRecorder(self._matchup(), seeding_of(seed, "match", index), title_of(seed, index))
        self._show(self.fight_recorder.recording)
        self._resume(self.fight_recorder)

    def watch(self, index: int) -> None:
        """Play that fight as the match did, with no swaps and no player."""
        self.swaps, self.player = {}, None
        self.start_fight(index)

    def select(self, character: int, as_coordinator: bool = False) -> None:
        self.character, self.as_coordinator, self.selection_count = character, as_coordinator, self.selection_count + 1

    def open_replay(self, path: Path) -> None:
        self.replay, self.playback, self.error, self.character, self.as_coordinator = path, None, "", 0, False
        try:
            self._show(read_replay(path))
        except CunningError as error:
            self.error = str(error)

    def watch_run(self, run: Path) -> None:
        """Play what a finished run learned, in place of the first team."""
        assert self.team_editor
        learned, copy = read_run_summary(run).learned, None
        folder = learned.folder if learned else run
        if learned and learned.lost:
            place = Place(str(folder / learned.lost[0]))
            raise CunningError("what the run learned was in this file, which is gone", place)
        if learned and learned.edited:
            copy = TemporaryDirectory(prefix="cunning-")
            create_folder(folder := Path(copy.name, run.resolve().name, "learned"), learned.files)
        store = self.team_editor.store
        self._change_teams(TeamEditor([str(folder), *self.team_editor.names[1:]], self.team_editor.map_name, store, []))
        store.folders.append(run.resolve())
        self.watched, self.learned_copy = run, copy

    def leave_run(self) -> None:
        """Go back to the team that the inspector was opened on."""
        assert self._own_team_editor
        self._own_team_editor.reload()
        self._change_teams(self._own_team_editor)
        self.watched = None

    def tick(self) -> None:
        now = time.monotonic()
        elapsed, self._last_tick = now - self._last_tick, now
        if self.team_editor and self.team_editor.has_changed():
            self.reload()
        if not (playback := self.playback):
            return
        playback.pass_time(elapsed)
        if self.player:
            self._play_live(self.player, playback, elapsed)
        else:
            while self.fight_recorder and not self.fight_recorder.result and time.monotonic() < now + _STEP_BUDGET:
                self.fight_recorder.step()
        playback.catch_up()
        if self.is_complete and self.is_at_last_frame and not self.player:
            playback.is_playing = False

    def play_or_pause(self) -> None:
        assert self.playback
        if self.is_complete and self.is_at_last_frame and not self.player:
            self.playback.seek(0)
        self.playback.is_playing = not self.playback.is_playing

    def step(self, frames: int) -> None:
        if frames > 0 and self.is_at_last_frame and self.fight_recorder and not self.fight_recorder.result:
            self.fight_recorder.step({self.player.character: self.player.command()} if self.player else None)
        self.seek(self.frame + frames)

    def seek(self, frame: int) -> None:
        """Go to the frame and pause. While a person plays there is no going back."""
        assert self.playback
        self.playback.is_playing = False
        self.playback.seek(self.recording.last_frame if self.player else frame)

    def skip(self, forward: bool) -> None:
        """Go to where the selected character next, or last, chose something else."""
        changes = self.recording.changes_of(self.character, self.as_coordinator)
        ahead = [frame for frame in changes if frame != self.frame and (frame > self.frame) == forward]
        self.seek((min if forward else max)(ahead, default=self.frame))

    def reload(self) -> None:
        """Apply what has been saved, from the frame on show."""
        assert self.team_editor
        before = self.team_editor.current
        if not self.team_editor.reload():
            return
        self._swap_options = {}
        if before.setup == self.team_editor.current.setup:
            with suppress(CunningError):  # a swapped brain may no longer fit
                self._swap_brains()
                return
        self._restart()

    def brains_for(self, character: int) -> list[str]:
        """The labels of the brains that could replace this character's."""
        if not (self.team_editor and self.fight_recorder):
            return []
        writer, version = self.fight_recorder.frame_writer, self.team_editor.current
        if character not in self._swap_options and character < len(writer.fight.specs):
            spec, brains = writer.fight.specs[character], available_brains(version, writer.WORLD)
            kind = spec.name if writer.WORLD == "arena" else None
            fitting = [name for name, brain in brains.items() if fits(version, brain, spec.side, kind)]
            self._swap_options[character] = fitting
        return self._swap_options.get(character, [])

    def swap(self, character: int, name: str) -> None:
        """With an empty name, it gets its own brain back."""
        before, self.selection_count = self.swaps, self.selection_count + 1
        self.swaps = {other: own for other, own in before.items() if other != character}
        if name in self.brains_for(character):
            self.swaps[character] = name
        try:
            self._swap_brains()
        except CunningError:
            self.swaps = before
            raise

    def take_over(self, character: int) -> None:
        assert self.fight_recorder and self.playback
        if self.fight_recorder.result and self.is_at_last_frame:
            self.start_fight(self.index + 1)
        self.fight_recorder.rewind(self.frame)
        self.edits = [frame for frame in self.edits if frame <= self.frame]
        writer = self.fight_recorder.frame_writer
        self.player = KeyboardPlayer(character, writer.fight, writer.matchup.manifest)
        self.playback.is_playing, self.playback.speed = True, min(self.playback.speed, 1.0)
        self.revision += 1

    def hand_back(self) -> None:
        self.player = None

    def start_job(self, work: Callable[[Progress], T]) -> Job[T]:
        """The job is stopped when the tab closes."""
        job = Job(work)
        self._jobs = [*(other for other in self._jobs if other.is_running), job]
        return job

    def close(self) -> None:
        for job in self._jobs:
            job.stop()
        self._drop_learned_copy()

    def _show(self, recording: Recording) -> None:
        before, self.playback, self.decisions = self.playback, Playback(recording), RecordedDecisions(recording)
        self.playback.speed = before.speed if before else 1.0
        self.revision, self._since_fight_end = self.revision + 1, 0.0

    def _resume(self, fight_recorder: FightRecorder) -> None:
        """Go on with a new fight, or new brains. Unless a person plays, the next decisions are made at once."""
        if self.player:
            self.player.join(fight_recorder.frame_writer.fight, fight_recorder.frame_writer.matchup.manifest)
        else:
            fight_recorder.step()

    def _change_teams(self, team_editor: TeamEditor) -> None:
        self.team_editor = team_editor
        self._drop_learned_copy()
        self._restart()

    def _drop_learned_copy(self) -> None:
        if self.learned_copy:
            self.learned_copy.cleanup()
        self.learned_copy = None

    def _restart(self) -> None:
        self.swaps, self.player, self.character, self.as_coordinator, self._swap_options = {}, None, 0, False, {}
        self.start_fight(self.index)

    def _matchup(self) -> Matchup:
        assert self.team_editor
        version = self.team_editor.current
        teams = list(version.teams)
        if self.swaps and self.fight_recorder:
            writer = self.fight_recorder.frame_writer
            available, specs = available_brains(version, writer.WORLD), writer.fight.specs
            for side in {specs[character].side for character in self.swaps}:
                characters = [character for character, spec in enumerate(specs) if spec.side == side]
                named = {at: self.swaps.get(character, "") for at, character in enumerate(characters)}
                brains = {at: available[name] for at, name in named.items() if name in available}
                teams[side] = self.team_editor.with_tab_edits(side, with_brains(teams[side], len(characters), brains))
        return version.world.matchup(*teams)

    def _swap_brains(self) -> None:
        assert self.fight_recorder and self.playback
        matchup, frame = self._matchup(), self.frame
        if self.fight_recorder.result and self.is_at_last_frame:  # a fight that has ended cannot go on
            frame -= 1
        self.fight_recorder.rewind(frame)
        self.fight_recorder.swap_brains(matchup)
        self._resume(self.fight_recorder)
        self.playback.seek(frame)
        self.edits, self.revision = [*(at for at in self.edits if at < frame), frame], self.revision + 1

    def _play_live(self, player: KeyboardPlayer, playback: Playback, elapsed: float) -> None:
        fight_recorder, recording = self.fight_recorder, playback.recording
        assert fight_recorder
        step = fight_recorder.frame_writer.SECONDS
        while not fight_recorder.result and playback.clock >= recording.time_of(recording.last_frame) + step:
            fight_recorder.step({player.character: player.command()})
            if time.monotonic() > self._last_tick + _STEP_BUDGET:
                break  # on a slow machine the fight slows, and the keys still work
        if fight_recorder.result and playback.is_playing and self.is_at_last_frame:
            if not self._since_fight_end:
                outcome = fight_recorder.result.outcome or 0
                player.tally[-outcome if player.side else outcome] += 1
            self._since_fight_end += elapsed
            if self._since_fight_end > _BETWEEN_FIGHTS:
                self.start_fight(self.index + 1)
