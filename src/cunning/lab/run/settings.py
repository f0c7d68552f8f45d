"""The settings that every judged run has. It imports little, so that `--help` stays quick."""

from dataclasses import KW_ONLY, dataclass
from typing import ClassVar, NamedTuple

from cunning.worlds.own_game.game_version import GameVersion

MAX_FIGHTS = 10_000_000  # also the budget of a run that only the clock limits
MIN_JUDGE_FIGHTS, MAX_JUDGE_FIGHTS = 20, 400  # by default


class Pairing(NamedTuple):
    """An opponent in a scenario. Each is given by its place in the run's list of them."""

    opponent: int
    scenario: int
    is_trained: bool


@dataclass(frozen=True)
class ContestSettings:
    """Whom a team meets and where, and how it is judged."""

    FIGHTS: ClassVar[str] = "fights"  # what the run calls them
    FLAGS: ClassVar[dict[str, str]] = {"fights": "--fights", "judge_fights": "--judge-fights"}

    team: str
    against: tuple[str, ...]
    _: KW_ONLY
    judge_against: tuple[str, ...] = ()
    map: str | None = None  # the first scenario, if --map named it
    scenario: tuple[str, ...] = ()
    judge_scenario: tuple[str, ...] = ()
    seed: int = 0
    judge_fights: int = MAX_JUDGE_FIGHTS  # for each pairing, before and again after
    time_limit: float | None = None  # minutes
    world: str | None = None
    world_command: str | None = None
    senses: str | None = None
    actions: str | None = None
    option: tuple[str, ...] = ()  # the game's, each as NAME=VALUE
    swap: bool = False
    not_swapped: str | None = None  # why not, if the user left that open
    game: GameVersion | None = None
    fitness: str | None = None

    @property
    def in_own_game(self) -> bool:
        return self.world is not None or self.world_command is not None

    @property
    def swaps_sides(self) -> bool:
        return self.swap or not self.in_own_game

    @property
    def can_meet_itself(self) -> bool:
        """Whether the team can stand in for its opponent."""
        return bool(self.against) and self.swaps_sides

    @property
    def opponents(self) -> tuple[str, ...]:
        """Those that it trains against come first. With none, there is one empty name."""
        return (*self.against, *self.judge_against) or ("",)

    @property
    def trained_scenarios(self) -> tuple[str, ...]:
        """An empty text is the default map, or the game as --world and --option name it."""
        return (*([self.map] if self.map else []), *self.scenario) or ("",)

    @property
    def scenarios(self) -> tuple[str, ...]:
        return (*self.trained_scenarios, *self.judge_scenario)

    @property
    def pairings(self) -> list[Pairing]:
        """Every opponent in every scenario. The trained ones come first, and are the run's fixtures."""
        opponents, scenarios = max(len(self.against), 1), len(self.trained_scenarios)
        pairings = [
            Pairing(opponent, scenario, opponent < opponents and scenario < scenarios)
            for scenario in range(len(self.scenarios))
            for opponent in range(len(self.opponents))
        ]
        return sorted(pairings, key=lambda pairing: not pairing.is_trained)

    @property
    def fixtures(self) -> int:
        """How many pairings it trains on."""
        return max(len(self.against), 1) * len(self.trained_scenarios)

    @property
    def title(self) -> str:
        return self.team + (f" against {', '.join(self.against)}" if self.against else "")

    def name_of(self, pairing: Pairing) -> str:
        """As in "against arena/expert in pillars". The scenario is left out if there is only one."""
        opponent, scenario = self.opponents[pairing.opponent], self.scenarios[pairing.scenario]
        words = [f"against {opponent}"] if opponent else []
        words += [f"in {scenario or 'the default scenario'}"] if len(self.scenarios) > 1 else []
        return " ".join(words)

    def label_of(self, pairing: Pairing) -> str:
        return self.name_of(pairing) + ("" if pairing.is_trained else " (only judged)")


def default_judge_fights(fights: int, pairings: int) -> int:
    """Judging, before and after, then takes no more fights than learning. An even number treats both sides alike."""
    return min(max(fights // (4 * pairings) * 2, MIN_JUDGE_FIGHTS), MAX_JUDGE_FIGHTS)
