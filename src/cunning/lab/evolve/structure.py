"""The races that decide on discovery's mutations."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass

from cunning.agent.team import Team
from cunning.base.errors import CunningError, Problems
from cunning.lab.evolve.case_keeper import CaseKeeper
from cunning.lab.evolve.comparison import is_ahead, is_proved_better, loses_somewhere
from cunning.lab.evolve.discovery import Change, size_of
from cunning.lab.evolve.evaluate import CandidateResult, Evaluator, Fixtures
from cunning.lab.evolve.opposition import Opposition
from cunning.lab.evolve.race import race, racers_for
from cunning.lab.evolve.revision import revised
from cunning.worlds.contract import World

_MIN_RACE = 24  # fights


@dataclass(frozen=True)
class Referee:
    evaluator: Evaluator
    opposition: Opposition
    worlds: Sequence[World]
    keeper: CaseKeeper | None = None

    def sound(self, team: Team, changes: Iterable[Change]) -> Iterator[tuple[Change, Team]]:
        """The changes that the language, the worlds and the cases accept, each with the team that it makes."""
        for change in changes:
            with suppress(CunningError):
                changed, problems = revised(team, change.texts), Problems()
                for world in self.worlds:
                    world.check(changed, problems)
                problems.raise_errors()
                if not self.keeper or self.keeper.allows(changed):
                    yield change, changed

    def discovery(
        self,
        purpose: str,
        team: Team,
        changes: Callable[[int], Iterable[Change]],
        tuned: Callable[[Team], Team],
        fights: int,
        size_cost: float,
        attempt: int,
    ) -> tuple[Change | None, bool]:
        """The change that wins, and whether the final was an attempt to remove what the designer wrote."""
        if fights < _MIN_RACE:
            return None, False
        first_heat = min(max(fights // 300, 2), 8)
        entered = list(self.sound(team, changes(racers_for(fights, first_heat))))
        racers = [
            (tuned(changed), 0.0 if change.cuts_written else size_cost * (size_of(changed) - size_of(team)))
            for change, changed in entered
        ]
        if not (final := self._race(purpose, tuned(team), racers, fights, first_heat)):
            return None, False
        (number, new, old), change = final, entered[final[0]][0]
        if change.cuts_written:
            has_met_all = self.opposition.meets_all(len(new.fitnesses))
            wins = has_met_all and is_proved_better(new, old, attempt)
        else:
            wins = is_ahead(new, old, errors=1.0, cost=racers[number][1])
        return change if wins and not loses_somewhere(new, old) else None, change.cuts_written

    def _race(
        self, purpose: str, incumbent: Team, racers: list[tuple[Team, float]], fights: int, first_heat: int
    ) -> tuple[int, CandidateResult, CandidateResult] | None:
        def draw(name: str, length: int) -> Fixtures:
            return self.opposition.of_all(f"{purpose}, {name}", length)

        return race(self.evaluator, incumbent, racers, draw, fights, first_heat)
