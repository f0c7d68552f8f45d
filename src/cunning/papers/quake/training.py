"""Training against a built-in bot in the real engine. A run's "fights" are game-minutes."""

from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, ClassVar

from cunning.base.errors import CunningError
from cunning.lab.run.contest import Contest
from cunning.lab.run.driver import drive
from cunning.lab.run.games import Games
from cunning.lab.run.request import Request, require_known
from cunning.lab.train.findings import TrainingFindings
from cunning.lab.train.methods import METHODS, Settings, default_method
from cunning.lab.train.run import Training, TrainingRun, make_learner
from cunning.papers.quake.engine.duel import Duel
from cunning.papers.quake.engine.opponent import BotOpponent
from cunning.worlds.catalog import find_quake_team

_STORED_NAMES = {"minutes": "fights", "judge_minutes": "judge_fights"}


@dataclass(frozen=True)
class DuelSettings(Settings):
    FIGHTS: ClassVar[str] = "game-minutes"
    FLAGS: ClassVar[dict[str, str]] = {"fights": "--minutes", "judge_fights": "--judge-minutes"}

    bot: str = BotOpponent.bot
    skill: int = BotOpponent.skill

    @property
    def minutes(self) -> int:
        return self.fights

    @property
    def judge_minutes(self) -> int:
        return self.judge_fights

    @property
    def swaps_sides(self) -> bool:
        return False

    @property
    def opponent(self) -> BotOpponent:
        return BotOpponent(self.map or BotOpponent.map, self.bot, self.skill)


class DuelRun(TrainingRun):
    FILE, SETTINGS = "quake.json", DuelSettings


def train_in_engine(request: Request, defaults: Mapping[str, Any]) -> TrainingFindings:
    """`defaults` are for the settings that the user did not name."""
    return drive(request, DuelRun, partial(_create, defaults), _open)


def _create(defaults: Mapping[str, Any], request: Request) -> tuple[DuelRun, Games]:
    named = {**defaults, **request.given}
    if "team" not in named:
        raise CunningError("name the team: cunning quake train shooter/untrained")
    team = find_quake_team(named["team"])
    require_known(method := named.get("method", default_method(team)), METHODS)
    saved: dict[str, Any] = {_STORED_NAMES.get(name, name): value for name, value in named.items()}
    saved |= {"method": method, "against": (f"{saved['bot']} at skill {saved['skill']} on {saved['map']}",)}
    settings = DuelSettings(**saved)
    make_learner(team, Duel(team, settings.opponent, settings.seed), settings)  # so that a mistake leaves no folder
    return DuelRun.create(request.folder, settings, team, [], {}), ()


@contextmanager
def _open(run: DuelRun, request: Request, _games: Games) -> Iterator[Training]:
    assert isinstance(run.settings, DuelSettings)
    team = find_quake_team(run.inputs()[0][0])
    with closing(Duel(team, run.settings.opponent, run.settings.seed)) as duel:
        yield Training(run, Contest(run.settings, [team], [], [duel]), replace(request, jobs=1))
