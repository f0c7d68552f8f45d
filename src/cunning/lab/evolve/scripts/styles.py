"""The buddy paper's future work: a script for each style of knight, and a buddy that switches between them."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from operator import itemgetter
from typing import Any

import numpy as np

from cunning.agent.bundle import bundle
from cunning.agent.team import NOBODY, Member, Team
from cunning.base.errors import Place, Problems
from cunning.base.files.text import TextFile
from cunning.base.kernel.records import as_numpy
from cunning.lab.evolve.evaluate import Evaluator
from cunning.lab.evolve.history import EvolutionHistory, Generation
from cunning.lab.evolve.scripts.evolver import CONFIG, ScriptEvolver, budgets_of, scripted
from cunning.lab.evolve.settings import EvolutionSettings
from cunning.lab.match.executor import seeding_of
from cunning.language.declarations import NO_OBJECTIVE
from cunning.language.formats.openkore.script import Script
from cunning.language.formats.openkore.translation import brain_lines
from cunning.language.model import BrainModel
from cunning.language.reader import read_model
from cunning.worlds.hunt.ground import UNTOLD, HuntingGround
from cunning.worlds.hunt.manifest import HABITS
from cunning.worlds.hunt.matchup import HuntMatchup

BUDDY, RECOGNISER = "buddy.brain", "recogniser.brain"

_LOOK_EVERY = 300  # ticks
_NARROWEST = {"Crowd": 0.05, "Walking": 1.0, "Seated": 1.0}


class StyledScriptEvolver:
    """The populations take turns, so that a run can be stopped early."""

    def __init__(
        self,
        team: Team,
        ground: HuntingGround,
        evaluators: Mapping[str, Evaluator],
        settings: EvolutionSettings,
        state: dict[str, Any] | None,
    ) -> None:
        self._team, self._ground, self._settings = team, ground, settings
        self._evolvers = {
            style: ScriptEvolver(team, evaluator, settings, state[style] if state else None)
            for style, evaluator in evaluators.items()
        }
        styles, self._watched = len(evaluators), 0
        budgets = budgets_of(settings, styles * (settings.fights_each or 1), overhead=styles)
        self.budgets = [budget for budget in budgets for _ in evaluators]

    @property
    def fights(self) -> int:
        return self._watched + sum(evolver.fights for evolver in self._evolvers.values())

    def advance(self, number: int) -> tuple[Generation, list[str]]:
        played = {style: evolver.manager.population.generation for style, evolver in self._evolvers.items()}
        style, own_number = min(played.items(), key=itemgetter(1))
        return replace(self._evolvers[style].advance(own_number)[0], series=style), []

    def finish(self, history: EvolutionHistory) -> None:
        scripts = {style: evolver.manager.best() for style, evolver in self._evolvers.items()}
        habits = {style: self._habits(style, scripts) for style in scripts}
        texts = {f"{style}.txt": evolver.winner()[CONFIG] for style, evolver in self._evolvers.items()}
        brains = {BUDDY: _buddy(scripts), RECOGNISER: _recogniser(habits)}
        history.winner = {CONFIG: next(iter(texts.values())), **texts} | {
            name: "\n".join([*own, ""]) for name, own in brains.items()
        }

    def team_of(self, texts: dict[str, str]) -> Team:
        def brain(name: str) -> BrainModel:
            model = read_model(TextFile(self._team.folder / name, texts[name]), problems := Problems())
            problems.raise_errors()
            return model

        member = Member(brain(BUDDY), None, Place(BUDDY))
        return replace(self._team, members=(member,), coordinator=brain(RECOGNISER), file=None)

    def files(self, texts: dict[str, str]) -> dict[str, bytes]:
        """By our own names, as `texts` may come from a run that someone else has shared."""
        names = (CONFIG, *(f"{style}.txt" for style in self._evolvers))
        return {name: texts[name].encode() for name in names} | bundle(self.team_of(texts))

    def state(self) -> dict[str, Any]:
        return {style: evolver.state() for style, evolver in self._evolvers.items()}

    def _habits(self, style: str, scripts: Mapping[str, Script]) -> dict[str, tuple[float, float]]:
        """The middle and the spread of each, under all the scripts: the buddy must know a style while it is wrong."""
        priests = scripted(self._team, list(scripts.values()))
        fight = HuntMatchup(self._ground.with_knights(style), priests, NOBODY).fight()
        fight.reset(seeding_of(self._settings.seed, "habits", 0))
        self._watched += 1
        looks, is_over = [], False
        while not is_over:
            is_over = fight.step({}, _LOOK_EVERY) is not None
            pairs = as_numpy(fight.state.pairs)[: fight.state.pair_count]
            looks.append([pairs[habit.lower()].copy() for habit in HABITS])
        low, middle, high = np.percentile(looks, (16, 50, 84), axis=(0, 2))
        return {h: (middle[at], max((high[at] - low[at]) / 2, _NARROWEST[h])) for at, h in enumerate(HABITS)}


def _buddy(scripts: Mapping[str, Script]) -> Iterator[str]:
    yield from ["# A priest with a script for each style of knight. Its coordinator says which to use.", "format 1", ""]
    yield f"sense Objective: {', '.join([*scripts, NO_OBJECTIVE])}"
    for number, (style, script) in enumerate(scripts.items()):
        condition = f"Objective IS {style}"
        if number == 0:
            condition += f" OR Objective IS {NO_OBJECTIVE}"
        yield from ["", f"# {style}.txt", *brain_lines(script, condition, f"{style}_")]


def _recogniser(habits: Mapping[str, Mapping[str, tuple[float, float]]]) -> Iterator[str]:
    yield "# Which style the knight plays: the one that it says, or else the one that its habits are most like."
    yield from ["format 1", "", "conjunction product", "commitment 0.02", ""]
    yield f"sense Told: {', '.join([UNTOLD, *habits])}"
    for habit in HABITS:
        yield from ["", f"sense {habit}"]
        yield from (
            f"  {style} bell {own[habit][0]:.3g} {1.5 * own[habit][1]:.2g} 1.5" for style, own in habits.items()
        )
    yield ""
    yield from (f"IF Told[friend] IS {style} THEN {style}[self] LOCKED" for style in habits)
    yield ""
    for style in habits:
        likeness = " AND ".join(f"{habit}[friend] IS {style}" for habit in HABITS)
        yield f"IF {likeness} THEN {style}[self] WITH 0.8"
