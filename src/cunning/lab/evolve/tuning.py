"""The first stage of an evolution of brains: the learner of `train` tunes the weights and bounded numbers."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from cunning.agent.team import Team
from cunning.lab.correct.guard import Guard
from cunning.lab.evolve.evaluate import CandidateError, CandidateResult
from cunning.lab.evolve.in_play import InPlay
from cunning.lab.evolve.revision import Statements, name_of, revised
from cunning.lab.evolve.settings import EvolutionSettings
from cunning.lab.match.judge import Judge
from cunning.lab.run.contest import Contest
from cunning.lab.train.history import Batches
from cunning.language.model import BrainModel
from cunning.language.rules import Parameter, Rule
from cunning.language.writer import Edit, apply_edits, value_edit, writable_value
from cunning.worlds.contract import FightError


@dataclass(frozen=True)
class Tunables:
    """A team as its learner sees it."""

    members: Sequence[object]
    brains: Sequence[BrainModel]
    parameters: list[Parameter]
    _team: Team

    @classmethod
    def of(cls, team: Team, parts: Collection[str]) -> "Tunables":
        """What `--only` leaves out is locked, and so is any file that a locked member reads."""
        locked = {path for brain in team.brains if brain.is_locked for path in brain.sources}
        weights = {team.weight_index(b.parameter_of(rule)) for b in team.brains for rule in b.all_rules}
        parameters: list[Parameter] = []
        for at, each in enumerate(team.parameters):
            is_wanted = ("weights" in parts and at in weights) or ("numbers" in parts and not isinstance(each, Rule))
            is_free = is_wanted and each.source not in locked
            parameters.append(each if is_free else replace(each, bounds=(each.value, each.value)))
        return cls(team.members, team.brains, parameters, team)

    def weight_index(self, parameter: Parameter) -> int:
        return self._team.weight_index(parameter)

    @property
    def has_free(self) -> bool:
        return any(each.bounds[0] < each.bounds[1] for each in self.parameters)


class Tuner:
    """It does not spar, as the generations meet champions."""

    def __init__(
        self,
        contest: Contest,
        settings: EvolutionSettings,
        jobs: int | None,
        state: dict[str, Any] | None,
        guard: Guard | None,
    ) -> None:
        from cunning.lab.train.outcomes.learner import OutcomeLearner  # SciPy is slow to import

        self._team = team = contest.teams[0]
        self._learner = OutcomeLearner(Tunables.of(team, settings.only), settings.seed, settings.fixtures)
        self._batches = Batches(team, contest.matchups()[: settings.fixtures], self._learner, settings, jobs)
        self._judge, self._statements = Judge(settings.fitness), Statements(team)
        self._in_play = InPlay(team, self._statements)
        self._chosen: set[str] = set()  # the rules that any trial has chosen
        self._guard = guard
        if guard:
            self._learner.keep(guard)
        if state:
            self._learner.restore(state["learner"])
            self._chosen = set(state["chosen"])

    def advance(self, played: int, most: int) -> int:
        """Play the next batch, and return its length."""
        try:
            results = self._batches.play(self._learner.ask(most), played)
        except FightError as error:
            tried = revised(self._team, self._texts(error.trial.weights.tolist()) if error.trial else {})
            raise CandidateError(error, (tried, *error.players[1:])) from None
        self._learner.tell(results, [self._judge.fitness(result) for result in results])
        self._chosen.update(self._in_play.chosen([CandidateResult(self._team, results)]))
        return len(results)

    def finish(self) -> dict[str, str]:
        """The text of each file that it changes. A number stays as written if only idle rules use it."""
        reached = self._in_play.reached(self._in_play.never_chosen(self._chosen))
        values = [
            value if isinstance(each, Rule) or self._statements.at(each.place) in reached else each.value
            for each, value in zip(self._team.parameters, self._learner.finish().weights.tolist(), strict=True)
        ]
        return self._texts(self._guard.mended(np.array(values)).tolist() if self._guard else values)

    def state(self) -> dict[str, Any]:
        return {"learner": self._learner.state(), "chosen": sorted(self._chosen)}

    def _texts(self, values: Sequence[float]) -> dict[str, str]:
        edits: dict[str, list[Edit]] = {}
        for each, value in zip(self._team.parameters, values, strict=True):
            if (rounded := writable_value(each, value)) != each.value:
                edits.setdefault(name_of(self._team, each.source), []).append(value_edit(each, rounded))
        return {name: apply_edits(self._statements.texts[name], own) for name, own in edits.items()}
