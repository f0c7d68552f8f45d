"""Watching a game that has no brain yet. The rules of the draft so far play it, so the finished draft plays too."""

import random
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from cunning.agent.team import NOBODY, Member, Team
from cunning.base.errors import CunningError, Place, Problem, Problems
from cunning.base.files.text import TextFile
from cunning.base.kernel.seeds import derive_seed
from cunning.base.names import fold
from cunning.lab.draft.plan import DraftAction, Plan, usable_classes
from cunning.lab.draft.text import output_lines, random_rules
from cunning.language.reader import read_model
from cunning.worlds.contract import FightError
from cunning.worlds.own_game.fight import NO_OPPONENT, FightRequest
from cunning.worlds.own_game.pool import WorkerPool
from cunning.worlds.own_game.scene_notes import SceneNotes
from cunning.worlds.own_game.watch import Watch

MAX_DECISIONS = 5000  # in one fight, of both teams
_TRIAL_DECISIONS = 300
_SHARE_OF_TIMEOUT = 0.5
_MAX_ATTEMPTS = 10  # at one fight; a game may name a new action each time
_SEEDS = 1 << 31


class Watcher:
    def __init__(
        self, pool: WorkerPool, timeout: float, plan: Plan, path: Path, members: int, opponent: Team | None
    ) -> None:
        self.plan, self.notes = plan, SceneNotes()
        self.cut_short = 0  # fights
        self.plays_itself = False  # on side b too, as the game needs an opponent and none was named
        self._pool, self._seconds, self._path = pool, _SHARE_OF_TIMEOUT * timeout, path
        self._members, self._opponent = members, opponent
        self._has_played = False

    def watch(self, seed: int, number: int) -> None:
        """A fight is played again for as long as it teaches something about the rules."""
        seed = derive_seed(seed, "draft", number) % _SEEDS
        for attempts_left in reversed(range(_MAX_ATTEMPTS)):
            watch, failure = self._play(self.plan.working, seed, MAX_DECISIONS, self.notes)
            has_learned = self.plan.learn_from(watch)
            if failure is None and has_learned and attempts_left:
                continue  # so that every rule of the draft has been played
            if failure is None:
                self.notes, self._has_played = watch.notes, True
                self.cut_short += watch.is_cut_short
                return
            if not (attempts_left and (has_learned or self._add_opponent(seed, watch) or self._mend(seed, watch))):
                raise self._explained(failure, watch)

    @property
    def _may_add_opponent(self) -> bool:
        return not (self._opponent or self.plays_itself or self._has_played)

    def _add_opponent(self, seed: int, failed: Watch) -> bool:
        """Whether the game failed for want of b: with the draft there too, it plays alike up to that point, and on."""
        if not self._may_add_opponent:
            return False
        self.plays_itself = True
        watch, failure = self._play(self.plan.working, seed, failed.decisions + 1)
        self.plays_itself = (failure is None or watch.has_asked_b) and watch.decisions_before_b >= failed.decisions
        return self.plays_itself

    def _mend(self, seed: int, failed: Watch) -> bool:
        """Try each action alone. Returns whether that has found any action's target, or one to leave out."""
        length, classes = max(_TRIAL_DECISIONS, failed.decisions + 1), usable_classes(failed.notes)
        mended = [self._mended(action, classes, seed, length) for action in self.plan.working]
        if _failures(mended) and self._may_add_opponent:  # a wrong target may have hidden the want of one
            self.plays_itself = True
            opposed = [self._mended(action, classes, seed, length) for action in self.plan.working]
            self.plays_itself = _failures(opposed) < _failures(mended)
            mended = opposed if self.plays_itself else mended
        if mended == self.plan.working or all(action.failure for action in mended):
            return False  # the game itself is more likely at fault, and the user should see how
        self.plan.actions |= {fold(action.name): action for action in mended}
        return True

    def _mended(self, action: DraftAction, classes: list[str], seed: int, length: int) -> DraftAction:
        """A game may also fail because the only action is unusable, which says nothing against that action."""
        watch, failure = self._play([action], seed, length)
        if failure is None or watch.last_action is None:
            return action
        for name in () if action.is_sure else classes[1:]:
            watch, other_failure = self._play([aimed := replace(action, target=name, is_sure=True)], seed, length)
            if watch.has_acted and (other_failure is None or watch.last_action is None):
                return aimed
        lines = failure.problems[0].message.removesuffix(NO_OPPONENT).splitlines()
        return replace(action, failure=lines[-1].rpartition(f"with seed {seed}: ")[2] or lines[0])

    def _play(
        self, actions: Sequence[DraftAction], seed: int, decisions: int, notes: SceneNotes | None = None
    ) -> tuple[Watch, FightError | None]:
        text = "\n".join([*random_rules(actions), *output_lines(self.plan, random.Random(seed))])
        brain = read_model(TextFile(self._path, text), problems := Problems())
        problems.raise_errors()
        members = (Member(brain, None, Place(str(self._path))),) * self._members
        team = Team(str(self._path), self._path.parent, members)
        teams = team, self._opponent or (team if self.plays_itself else NOBODY)
        request = FightRequest(seed, seed, seed, watch=Watch(notes or SceneNotes(), decisions, self._seconds))
        try:
            watch = self._pool.play(teams, request).watch
        except FightError as error:
            if error.watch is None:  # it hung or crashed, and took the notes with it
                raise self._explained(error, None) from None
            return error.watch, None if error.watch.is_cut_short else error
        assert watch
        return watch, None

    def _explained(self, failure: FightError, watch: Watch | None) -> CunningError:
        (problem,) = failure.problems
        if watch and (not watch.decisions or (self._opponent and watch.last_side)):  # no choice of ours is to blame
            return CunningError([problem])
        if not (self.plan.actions or self.plan.outputs):
            advice = "No action is known, so the characters did nothing. Name them, as in --actions rest,bite[prey]."
        elif watch and watch.last_action is None and not self.plan.outputs:
            advice = (
                "No known action was usable just then. Add the one that is to --actions, or let the game allow none."
            )
        else:
            rules = ", ".join(self.plan.names)
            advice = f"The characters chose at random among {rules}. Give each its target, as in --actions bite[prey]."
        if "KeyError" in problem.message and ".outputs[" in problem.message:
            advice = "Name the outputs that the game reads, as in --outputs steer,throttle."
        if self.plays_itself:
            advice += " Side b did the same; --against names a team for it."
        return CunningError([Problem(f"{problem.message}\n{advice}", problem.place)])


def _failures(actions: Sequence[DraftAction]) -> int:
    return sum(bool(action.failure) for action in actions)
