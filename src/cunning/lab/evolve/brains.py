"""The evolution of a team's brains: CMA-ES for the numbers, races for larger changes, and self-play."""

import math
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import islice
from statistics import fmean
from typing import Annotated, Any

import numpy as np
from pydantic import Field, TypeAdapter

from cunning.agent.team import Team
from cunning.base.errors import CunningError, Problems
from cunning.base.kernel.seeds import derive_seed
from cunning.lab.evolve.discovery import Change, Discovery
from cunning.lab.evolve.evaluate import CandidateResult, Evaluator, Fixtures
from cunning.lab.evolve.genome import Genome
from cunning.lab.evolve.history import Generation
from cunning.lab.evolve.race import RaceSettings, is_ahead, race
from cunning.lab.evolve.revision import revised, sources_of
from cunning.lab.evolve.settings import EvolutionSettings
from cunning.lab.evolve.strategy import CmaState, CmaStrategy
from cunning.lab.run.racing import survivors
from cunning.language.rules import Rule
from cunning.worlds.contract import World

_NOVELTY = 0.7  # what being the least alike is worth, in standard deviations of a fight
_CHAMPION_UPDATES = 14  # a run's champions, evenly spaced
_EXCHANGES_AT, _MAX_EXCHANGES = (0.1, 0.2, 0.35), 3  # shares of the run
_FINAL = 24  # a race's final is so many times as long as a candidate's fights in a generation
_MARGIN = 1.0  # standard errors by which a change of structure must be ahead
_DISCOVERIES = 8  # races in a run
_FIRST_RATE, _LAST_RATE = 1.8, 0.7
_AVERAGING = 0.2  # each step is mostly noise, so the best guess is a running mean with this share of the latest
_SNAP_THRESHOLDS = (1.0, 0.5, 0.0)  # in the play-off, genes this near to 0 are put back, for a smaller diff


@dataclass
class _State:
    structure: dict[str, str] = field(default_factory=dict)  # the texts that discovery has changed
    cma: Annotated[CmaState, Field(alias="course")] = field(default_factory=CmaState)
    guess: dict[str, float] = field(default_factory=dict)
    champions: list[dict[str, str]] = field(default_factory=list)
    ease: float = 0.0  # above 0 while the named opponents give less trouble than the champions


_STATE = TypeAdapter(_State)


@dataclass(frozen=True)
class _Mutation:
    what: str
    structure: dict[str, str]
    genes: dict[str, float]
    team: Team


class BrainEvolver:
    def __init__(
        self,
        teams: Sequence[Team],
        world: World,
        evaluator: Evaluator,
        settings: EvolutionSettings,
        state: dict[str, Any] | None,
    ) -> None:
        """`teams` are the one that evolves, and its opponents."""
        self._team, *self._opponents = teams
        self._world, self._evaluator, self._settings = world, evaluator, settings
        self.generations = settings.generations
        self._state = _STATE.validate_python(state) if state else _State(cma=CmaState(seed=settings.seed))
        self._champions = [self.team_of(texts) for texts in self._state.champions]
        self._begin()
        if not (self._genome.keys or (settings.discover and not all(brain.is_locked for brain in self._team.brains))):
            raise CunningError(
                f"{settings.team} has nothing to evolve: no {' or '.join(settings.only)} that is not locked"
            )

    @property
    def fights(self) -> int:
        return self._evaluator.fights

    def advance(self, number: int) -> tuple[Generation, list[str]]:
        state, settings = self._state, self._settings
        fixtures = self._fixtures_of(number)
        all_played = self._evaluator.play(map(self._genome.express, self._strategy.ask()), fixtures)
        self._strategy.tell(
            _shaped_fitnesses(all_played), _FIRST_RATE * (_LAST_RATE / _FIRST_RATE) ** (number / self.generations)
        )
        share, centre = max(_AVERAGING, 1 / len(state.cma.told)), state.cma.centre
        state.guess = {key: (1 - share) * state.guess.get(key, 0.0) + share * centre[key] for key in centre}
        against_named = [fmean(played.fitnesses[: len(fixtures[0][1])]) for played in all_played]
        state.ease += _AVERAGING * (fmean(against_named) - fmean(played.mean for played in all_played) - state.ease)
        changes = self._mutate(number + 1)
        if settings.champions and self._is_due(number + 1, _CHAMPION_UPDATES):
            self._update_champions(number)
        return Generation(max(against_named), fmean(against_named)), changes

    def winner(self) -> dict[str, str]:
        """By a play-off. Of equals, the one nearest to the text as written wins."""
        guess, settings = self._state.guess, self._settings
        snapped = (
            self._texts({key: gene for key, gene in guess.items() if abs(gene) > least}) for least in _SNAP_THRESHOLDS
        )
        finalists: list[dict[str, str]] = []
        for texts in ({}, *snapped):
            finalists += [] if texts in finalists else [texts]
        fights = min(settings.judge_fights, settings.fights_each * settings.generations)
        all_played = self._evaluator.play(map(self.team_of, finalists), self._against_all("play-off", fights))
        (best,) = survivors(range(len(finalists)), lambda at: all_played[at].mean, 1)
        return finalists[best]

    def team_of(self, texts: dict[str, str]) -> Team:
        return revised(self._team, texts)

    def files(self, texts: dict[str, str]) -> dict[str, bytes]:
        sources = sources_of(self._team)
        return {name: sources[name].encode(text) for name, text in texts.items()}

    def state(self) -> dict[str, Any]:
        state: dict[str, Any] = _STATE.dump_python(self._state, by_alias=True)
        return state

    def _begin(self) -> None:
        self._genome = self._genome_of(self.team_of(self._state.structure))
        self._strategy = CmaStrategy(self._genome.keys, self._settings.population, self._state.cma)

    def _genome_of(self, team: Team) -> Genome:
        return Genome(team, self._settings.only, self._settings.unread_terms)

    def _texts(self, genes: dict[str, float]) -> dict[str, str]:
        return self._state.structure | self._genome.texts(genes)

    def _is_due(self, played: int, times: int) -> bool:
        """So many times in a run, evenly spaced, and the last at its end."""
        return played * times // self.generations > (played - 1) * times // self.generations

    def _fixtures_of(self, number: int) -> Fixtures:
        """A named opponent and a champion, each in its turn; more would cost more compiling. The harder is met most."""
        fights, purpose = self._settings.fights_each, f"evolve {number}"
        with_champion = fights * (3 if self._state.ease > 0 else 1) // 8 * 2 if self._champions else 0
        named = [self._opponents[number % len(self._opponents)]]
        champion = [self._champions[number % len(self._champions)]] if with_champion else []
        return [
            *self._evaluator.fixtures(purpose, named, fights - with_champion),
            *self._evaluator.fixtures(f"{purpose}, champion", champion, with_champion),
        ]

    def _against_all(self, purpose: str, fights: int) -> Fixtures:
        """Half of the fights are against champions, if there are any."""
        champions = self._champions
        against_champions = fights // 4 * 2 if champions else 0
        return [
            *self._evaluator.fixtures(purpose, self._opponents, fights - against_champions),
            *self._evaluator.fixtures(f"{purpose}, champions", champions, against_champions),
        ]

    def _update_champions(self, number: int) -> None:
        """Add the current team to the champions, and its variants with two terms exchanged.

        It keeps the champions that it loses to most, preferring those that play differently from it.
        """
        state, settings = self._state, self._settings
        plans = [state.guess, *islice(self._genome.exchanged(state.guess), _MAX_EXCHANGES)]
        entrants = [*map(self._texts, plans), *state.champions]
        teams = [*map(self._genome.express, plans), *self._champions]
        fixtures = [
            self._evaluator.fixtures(f"crowning {number}", [team], 4 * settings.fights_each)[0] for team in teams
        ]
        (played,) = self._evaluator.play(teams[:1], fixtures)
        ease = np.reshape(played.fitnesses, (len(teams), -1)).mean(axis=1)
        distances = np.array([_distance(teams[0], team) for team in teams])
        ease -= _NOVELTY * np.std(played.fitnesses) * distances / (distances.max() or 1.0)
        kept = survivors(range(len(teams)), lambda at: -ease[at], settings.champions)
        state.champions, self._champions = [entrants[at] for at in kept], [teams[at] for at in kept]

    def _mutate(self, played: int) -> list[str]:
        state, settings, changes = self._state, self._settings, []
        if any(played == round(share * self.generations) for share in _EXCHANGES_AT):
            exchanged = islice(self._genome.exchanged(state.cma.centre), _MAX_EXCHANGES)
            mutations = [_Mutation("", state.structure, genes, self._genome.express(genes)) for genes in exchanged]
            self._race(f"exchange {played}", mutations, 12 * settings.fights_each, margin=0.0)
        if settings.discover and self._is_due(played, _DISCOVERIES):
            proposed = self._discovery(played).changes(2 * settings.population)
            changes += self._race(
                f"discovery {played}", list(self._mutations(proposed, state.cma.centre)), settings.fights_each, _MARGIN
            )
        if settings.discover and played == self.generations:
            changes += self._prune()
        return changes

    def _discovery(self, played: int) -> Discovery:
        return Discovery(self._genome.team, self._world.vocabulary, derive_seed(self._settings.seed, "changes", played))

    def _mutations(self, changes: Iterable[Change], genes: dict[str, float]) -> Iterator[_Mutation]:
        """Of the changes that the language and the world accept."""
        for change in changes:
            structure, problems = self._state.structure | change.texts, Problems()
            with suppress(CunningError):
                self._world.check(team := self.team_of(structure), problems)
                problems.raise_errors()
                yield _Mutation(change.what, structure, genes, self._genome_of(team).express(genes))

    def _race(self, purpose: str, mutations: Sequence[_Mutation], fights: int, margin: float) -> list[str]:
        """`fights` are those of the first round."""
        incumbent, racers = self._genome.express(self._state.cma.centre), [mutation.team for mutation in mutations]
        settings = RaceSettings(fights, _FINAL * self._settings.fights_each, self._settings.size_cost, margin)
        winner = race(
            self._evaluator, incumbent, racers, lambda name, n: self._against_all(f"{purpose}, {name}", n), settings
        )
        return [] if winner is None else self._accept(mutations[winner])

    def _prune(self) -> list[str]:
        """Remove the rules that were never chosen, if fresh fights show that nothing is lost."""
        incumbent, fights = self._genome.express(self._state.guess), _FINAL * self._settings.fights_each
        (played,) = self._evaluator.play([incumbent], self._against_all("idle rules", fights))
        idle = _never_chosen(self._genome.team, played.rule_uses)
        change = self._discovery(0).without(idle)
        for mutation in self._mutations([change] if change else [], self._state.guess):
            unpruned, pruned = self._evaluator.play(
                [incumbent, mutation.team], self._against_all("pruning", fights), may_fail=True
            )
            if is_ahead(pruned, unpruned, -self._settings.size_cost * len(idle), _MARGIN):
                return self._accept(mutation)
        return []

    def _accept(self, mutation: _Mutation) -> list[str]:
        state = self._state
        state.structure, state.guess = mutation.structure, mutation.genes
        state.cma = CmaState(mutation.genes, state.cma.last_step, derive_seed(state.cma.seed, "again"))
        self._begin()
        return mutation.what.split("; ") if mutation.what else []


def _never_chosen(team: Team, uses: Sequence[int]) -> list[Rule]:
    """Evidence is not among them, as it cannot be chosen. Rules that share a weight share one count."""
    rules = ((brain, rule) for brain in team.brains for rule in brain.rules + brain.output_rules)
    used = {(rule.source, rule.span): uses[team.weight_index(brain.parameter_of(rule))] for brain, rule in rules}
    return [rule for rule in team.all_rules if used.get((rule.source, rule.span)) == 0]


def _distance(team: Team, other: Team) -> float:
    values = {(each.source, each.identity): each.value for each in other.parameters}
    gaps = ((each.value - values.get((each.source, each.identity), 0.0)) / each.scale for each in team.parameters)
    return sum(gap**2 for gap in gaps)


def _shaped_fitnesses(all_played: Sequence[CandidateResult]) -> list[float]:
    """Where only winning counts, a quick win and a slow loss rank higher, so that each fight says more."""
    seconds = np.array([[result.seconds for result in played.results] for played in all_played])
    fitnesses = np.array([played.fitnesses for played in all_played])
    if all(played.is_by_outcome for played in all_played) and seconds.min() > 0:
        fitnesses *= seconds.mean() / (seconds.mean() + seconds)
    return [math.fsum(own) for own in fitnesses]
