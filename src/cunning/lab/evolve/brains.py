"""The evolution of a team's brains: CMA-ES for the numbers, races for discovery, and self-play."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import islice
from statistics import fmean
from typing import Annotated, Any

from pydantic import Field, TypeAdapter

from cunning.agent.team import Team
from cunning.base.errors import CunningError
from cunning.base.kernel.seeds import derive_seed
from cunning.lab.correct.guard import Guard
from cunning.lab.evolve.case_keeper import CaseKeeper
from cunning.lab.evolve.discovery import Change, Discovery
from cunning.lab.evolve.evaluate import CandidateResult, Evaluator, Opponent
from cunning.lab.evolve.genes import Genes
from cunning.lab.evolve.genome import Genome
from cunning.lab.evolve.history import EvolutionHistory, Generation
from cunning.lab.evolve.opposition import Opposition
from cunning.lab.evolve.plan import MAX_EXCHANGES, rounds_of
from cunning.lab.evolve.play_off import PlayOff
from cunning.lab.evolve.pruning import dead_rules
from cunning.lab.evolve.revision import revised, sources_of
from cunning.lab.evolve.settings import EvolutionSettings
from cunning.lab.evolve.strategy import CmaState, CmaStrategy
from cunning.lab.evolve.structure import Referee
from cunning.lab.evolve.support import Support
from cunning.lab.run.contest import Contest

_FIRST_RATE, _RATE_FADING = 1.8, 18  # generations
_AVERAGING = 0.2  # each step is mostly noise, so the best guess is a running mean with this share of the latest


@dataclass
class _State:
    structure: dict[str, str] = field(default_factory=dict)  # the texts that discovery has changed
    cma: Annotated[CmaState, Field(alias="course")] = field(default_factory=CmaState)
    guess: dict[str, float] = field(default_factory=dict)
    champions: list[dict[str, str]] = field(default_factory=list)
    ease: float = 0.0  # above 0 while the named opponents give less trouble than the champions
    support: Support | None = None  # a run from before format 4 has none
    removals_tested: int = 0


_STATE = TypeAdapter(_State)


class BrainEvolver:
    """It starts from the first stage's team, so a change that is put back returns to that team's value."""

    def __init__(
        self,
        contest: Contest,
        evaluator: Evaluator,
        settings: EvolutionSettings,
        history: EvolutionHistory,
        guard: Guard | None = None,
    ) -> None:
        self._written, self._tuned, state = contest.teams[0], history.tuned or {}, history.breeder
        self._is_tuned, self._keeper = bool(self._tuned), CaseKeeper(guard, settings.only) if guard else None
        if self._keeper and history.tuned is None:
            self._tuned = self._keeper.start
        if not self._tuned.keys() <= sources_of(self._written).keys():
            raise ValueError("it has tuned a file that is not the team's")
        self._team = revised(self._written, self._tuned) if self._tuned else self._written
        self._world, self._evaluator, self._settings = contest.world, evaluator, settings
        trained = settings.pairings[: settings.fixtures]
        opponents = [Opponent(contest.teams[1 + each.opponent], contest.scenarios[each.scenario]) for each in trained]
        fresh = _State(cma=CmaState(seed=settings.seed), support=Support())
        self._state = _STATE.validate_python(state) if state else fresh
        self._opposition = Opposition(evaluator, opponents, [self.team_of(texts) for texts in self._state.champions])
        self._referee = Referee(evaluator, self._opposition, contest.worlds, self._keeper)
        self._genome = self._genome_of(self._team)
        if not (self._genome.keys or (settings.discover and not all(brain.is_locked for brain in self._team.brains))):
            raise CunningError(
                f"{settings.team} has nothing to evolve: no {' or '.join(settings.only)} that is not locked"
            )
        self._rounds = rounds_of(settings, has_exchanges=any(self._genome.exchanged({})))
        self.budgets = [each.total for each in self._rounds]
        if self._state.structure:
            self._genome = self._genome_of(self.team_of(self._state.structure))
        told = self._state.cma.told
        self._strategy = CmaStrategy(self._genome.keys, len(told[0][0]), self._state.cma) if told else None

    @property
    def fights(self) -> int:
        return self._evaluator.fights

    def advance(self, number: int) -> tuple[Generation, list[str]]:
        state, planned = self._state, self._rounds[number]
        strategy = self._strategy_for(planned.population)
        fixtures = self._opposition.of_generation(number, planned.fights_each, state.ease > 0)
        all_played = self._evaluator.play(map(self._genome.express, candidates := strategy.ask()), fixtures)
        signals = [math.fsum(played.signals) for played in all_played]
        strategy.tell(signals, _FIRST_RATE / math.sqrt(1 + number / _RATE_FADING))
        self._add_support(candidates, signals, all_played)
        share, centre = max(_AVERAGING, 3 / (number + 3)), state.cma.centre
        state.guess = {key: (1 - share) * state.guess.get(key, 0.0) + share * centre[key] for key in centre}
        against_named = [fmean(played.fitnesses[: len(fixtures[0][1])]) for played in all_played]
        state.ease += _AVERAGING * (fmean(against_named) - fmean(played.mean for played in all_played) - state.ease)
        changes = self._discover(f"discovery {number}", planned.discovery)
        if planned.crowning:
            self._crown(f"crowning {number}", planned.crowning)
        return Generation(max(against_named), fmean(against_named)), changes

    def finish(self, history: EvolutionHistory) -> None:
        if not history.generations:
            history.winner = self._tuned
            return
        state, last, before = self._state, self._rounds[len(history.generations) - 1], self.fights
        left = last.total - history.fights
        changes = history.changes + self._discover("last discovery", min(last.last_discovery, left))
        play_off = PlayOff(self._evaluator, self._opposition, left - (self.fights - before))
        if (genes := play_off.best(self._team, self._genome, state.guess, state.support, self._is_tuned)) is None:
            changes, texts = [], {}
        else:
            changes += self._drop_idle_additions(genes, play_off)
            texts = state.structure | play_off.texts(self._genome, genes, state.support)
        if self._settings.discover:
            texts, removed = self._without_dead_rules(texts)
            changes += removed
        history.winner, history.changes = self._tuned | texts, changes

    def team_of(self, texts: dict[str, str]) -> Team:
        return revised(self._team, texts) if texts else self._team

    def files(self, texts: dict[str, str]) -> dict[str, bytes]:
        sources = sources_of(self._team)
        return {name: sources[name].encode(text) for name, text in texts.items()}

    def state(self) -> dict[str, Any]:
        state: dict[str, Any] = _STATE.dump_python(self._state, by_alias=True)
        return state

    def _genome_of(self, team: Team) -> Genome:
        return Genome(team, self._settings.only, self._settings.unread_terms, self._is_tuned, self._keeper)

    def _strategy_for(self, population: int) -> CmaStrategy:
        if self._strategy and self._strategy.population != population:
            self._restart_at(self._state.cma.centre)
        self._strategy = self._strategy or CmaStrategy(self._genome.keys, population, self._state.cma)
        return self._strategy

    def _restart_at(self, genes: dict[str, float]) -> None:
        step, seed = self._state.cma.last_step, derive_seed(self._state.cma.seed, "again")
        self._state.cma, self._strategy = CmaState(genes, step, seed, centre=genes, last_step=step), None

    def _add_support(
        self, candidates: Sequence[dict[str, float]], signals: Sequence[float], all_played: Sequence[CandidateResult]
    ) -> None:
        if support := self._state.support:
            chosen = self._genome.in_play.chosen(all_played)
            support.chosen = list(dict.fromkeys([*support.chosen, *chosen]))
            idle = set(self._genome.in_play.rules) - set(chosen)
            support.add([self._genome.offsets(genes) for genes in candidates], signals, idle)

    def _crown(self, purpose: str, fights: int) -> None:
        """The current team is entered, and its variants with two terms exchanged."""
        state, genome = self._state, self._genome
        plans = [state.guess, *islice(genome.exchanged(state.guess), MAX_EXCHANGES)]
        entrants = [*(state.structure | genome.texts(plan) for plan in plans), *state.champions]
        kept = self._opposition.crown(purpose, list(map(genome.express, plans)), self._settings.champions, fights)
        state.champions = [entrants[at] for at in kept]

    def _discover(self, purpose: str, fights: int) -> list[str]:
        state, settings = self._state, self._settings
        if not fights:
            return []
        change, was_removal = self._referee.discovery(
            purpose,
            self._genome.team,
            self._discovery(purpose).changes,
            lambda changed: self._genome_of(changed).express(state.guess),
            fights,
            settings.size_cost,
            state.removals_tested + 1,
        )
        state.removals_tested += was_removal
        return self._accept(change) if change else []

    def _accept(self, change: Change) -> list[str]:
        state = self._state
        state.structure |= change.texts
        self._genome = self._genome_of(self.team_of(state.structure))
        self._restart_at(state.cma.centre)
        return change.what.split("; ")

    def _drop_idle_additions(self, genes: Genes, play_off: PlayOff) -> list[str]:
        """The rules of discovery's own without which the fights go just the same."""
        changes = []
        for left in range(len(self._discovery("").added), 0, -1):
            discovery = self._discovery("")
            change = discovery.without(discovery.added[left - 1 : left])
            for sound, pruned in self._referee.sound(self._genome.team, [change] if change else []):
                if play_off.plays_alike(self._genome.express(genes), self._genome_of(pruned).express(genes), left + 1):
                    changes += self._accept(sound)
        return changes

    def _without_dead_rules(self, texts: dict[str, str]) -> tuple[dict[str, str], list[str]]:
        team = self.team_of(texts)
        change = Discovery(team, self._world.vocabulary, 0).without(dead_rules(self._written, team))
        for sound, _ in self._referee.sound(team, [change] if change else []):
            return texts | sound.texts, sound.what.split("; ")
        return texts, []

    def _discovery(self, purpose: str) -> Discovery:
        seed = derive_seed(self._settings.seed, purpose)
        return Discovery(self._genome.team, self._world.vocabulary, seed, self._team)
