"""Fights of a built-in world. They are played step by step, so an edit or a person can join one halfway."""

import time
from collections import Counter
from collections.abc import Collection
from contextlib import suppress
from itertools import product

from cunning.agent.recording.marks import Mark, add_mark, controls_at, marks_within
from cunning.base.errors import CunningError
from cunning.inspector.editing.brain_swap import available_brains, fits, with_brains
from cunning.inspector.editing.team_editor import TeamEditor, TeamVersion
from cunning.inspector.playback import Playback
from cunning.inspector.playing.keyboard_player import KeyboardPlayer
from cunning.inspector.sources.source import Fights
from cunning.lab.match.executor import seeding_of
from cunning.lab.match.replays import title_of
from cunning.worlds.compiled.recorder import FightRecorder
from cunning.worlds.contract import Matchup

_STEP_BUDGET = 0.015  # seconds of each tick that go to recording the fight ahead of the playback
_BETWEEN_FIGHTS = 3.0  # seconds, while a person plays


class BuiltInFights(Fights):
    playback: Playback
    recorder: FightRecorder

    def __init__(self, team_editor: TeamEditor, seed: int, index: int) -> None:
        super().__init__(team_editor, seed, index)
        self._tally = Counter[int]()  # it outlasts a hand back
        self._swap_options: dict[int, list[str]] = {}
        self.start_fight(index)

    @property
    def is_complete(self) -> bool:
        return self.recorder.result is not None

    def start_fight(self, index: int) -> None:
        self.index, self._since_fight_end, self._has_fought = index, 0.0, False
        seeding = seeding_of(self.seed, "match", index)
        self.recorder = FightRecorder(self._matchup(), seeding, title_of(self.seed, index))
        self._mark_brains(())
        self.show(self.recorder.recording)
        self._resume()

    def change_teams(self, team_editor: TeamEditor) -> None:
        self._swap_options = {}
        super().change_teams(team_editor)

    def record(self, elapsed: float) -> None:
        deadline = time.monotonic() + _STEP_BUDGET
        if self.player:
            self._play_live(elapsed, deadline)
            return
        while not self.recorder.result and time.monotonic() < deadline:
            self.recorder.step()

    def step(self, frames: int) -> None:
        if frames > 0 and self.playback.is_at_last_frame and not self.recorder.result:
            self._step()
        super().step(frames)

    def apply_edit(self, before: TeamVersion) -> None:
        """From the frame on show."""
        self._swap_options = {}
        if before.setup == self.team_editor.current.setup:
            with suppress(CunningError):  # a swapped brain may no longer fit
                self._swap_brains()
                return
        self.change_teams(self.team_editor)

    def brains_for(self, character: int) -> list[str]:
        writer, version = self.recorder.frame_writer, self.team_editor.current
        if character not in self._swap_options and character < len(writer.fight.specs):
            spec, brains = writer.fight.specs[character], available_brains(version, writer.WORLD)
            kind = spec.name if writer.WORLD == "arena" else None
            fitting = [name for name, brain in brains.items() if fits(version, brain, spec.side, kind)]
            self._swap_options[character] = fitting
        return self._swap_options.get(character, [])

    def swap(self, character: int, name: str) -> None:
        before = self.swaps
        self.swaps = {other: own for other, own in before.items() if other != character}
        if name in self.brains_for(character):
            self.swaps[character] = name
        try:
            self._swap_brains()
        except CunningError:
            self.swaps = before
            raise

    def take_over(self, character: int) -> None:
        if self.is_over:
            self.start_fight(self.index + 1)
        playback = self.playback
        self.player, self._since_fight_end, self._has_fought = None, 0.0, False
        if marks_within(playback.recording, playback.frame + 1, playback.recording.last_frame):
            self._swap_brains()  # or going back would undo an edit that was made later in the fight
        self.recorder.rewind(playback.frame)
        writer = self.recorder.frame_writer
        self.player = KeyboardPlayer(character, writer.fight, writer.matchup.manifest, self._tally)
        playback.is_playing, playback.speed = True, min(playback.speed, 1.0)
        playback.revise()

    def _resume(self) -> None:
        """Go on with a new fight, or new brains. Unless a person plays, the next decisions are made at once."""
        if self.player:
            self.player.join(self.recorder.frame_writer.fight, self.recorder.frame_writer.matchup.manifest)
        else:
            self.recorder.step()

    def _matchup(self) -> Matchup:
        version = self.team_editor.current
        teams = list(version.teams)
        if self.swaps:
            writer = self.recorder.frame_writer
            available, specs = available_brains(version, writer.WORLD), writer.fight.specs
            self.swaps = {character: name for character, name in self.swaps.items() if name in available}
            for side in {specs[character].side for character in self.swaps}:
                characters = [character for character, spec in enumerate(specs) if spec.side == side]
                named = {at: self.swaps.get(character, "") for at, character in enumerate(characters)}
                brains = {at: available[name] for at, name in named.items() if name in available}
                teams[side] = self.team_editor.with_tab_edits(side, with_brains(teams[side], len(characters), brains))
        return version.world.matchup(*teams)

    def _swap_brains(self) -> None:
        matchup, frame = self._matchup(), self.playback.frame - self.is_over  # a fight that has ended cannot go on
        self.recorder.rewind(frame)
        self._mark_brains(self.recorder.swap_brains(matchup))
        self._resume()
        self.playback.seek(frame)
        self.playback.revise()

    def _mark_brains(self, changed: Collection[tuple[int, bool]]) -> None:
        """Mark each brain that is not the one with which a match would have got here, unless its marks say so."""
        recording, edits = self.recorder.recording, self.team_editor.store.tab_edits
        frame, characters = recording.last_frame, recording.header.characters
        controls, seen = controls_at(recording, frame), set()
        for as_coordinator, character in product((False, True), range(len(characters))):
            key = recording.index.key_of(character, as_coordinator)
            if key in seen or not (brain := self.recorder.brain_of(key)):
                continue
            seen.add(key)
            label = "" if as_coordinator else self.swaps.get(character, "")
            has_tab_edit = any(file.side == characters[character].side and file.path in brain.sources for file in edits)
            if label != controls[key].swapped_for:
                add_mark(recording, frame, character, Mark.SWAPPED if label else Mark.OWN_BRAIN, label)
                is_edited = has_tab_edit
            else:
                edited_at = controls[key].edited_at
                is_edited = edited_at != frame and (key in changed or (has_tab_edit and edited_at is None))
            if is_edited:
                add_mark(recording, frame, character, Mark.EDITED, as_coordinator=as_coordinator)

    def _step(self) -> None:
        """A fight counts for a person who played its end, unless their character had fallen before they took over."""
        recorder, player = self.recorder, self.player
        if not player:
            recorder.step()
            return
        self._has_fought |= recorder.frame_writer.fight.in_play(player.character)
        recorder.step({player.character: player.command()})
        if recorder.result and self._has_fought:
            outcome = recorder.result.outcome or 0
            self._tally[-outcome if player.side else outcome] += 1

    def _play_live(self, elapsed: float, deadline: float) -> None:
        recorder, playback = self.recorder, self.playback
        recording, step = playback.recording, recorder.frame_writer.SECONDS
        while not recorder.result and playback.clock >= recording.time_of(recording.last_frame) + step:
            self._step()
            if time.monotonic() > deadline:
                break  # on a slow machine the fight slows, and the keys still work
        if recorder.result and playback.is_playing and playback.is_at_last_frame:
            self._since_fight_end += elapsed
            if self._since_fight_end > _BETWEEN_FIGHTS:
                self.start_fight(self.index + 1)
