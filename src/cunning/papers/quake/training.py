"""Training against a built-in bot in the real engine. A run's "fights" are game-minutes."""

from collections.abc import Mapping
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar

from cunning.base.errors import CunningError
from cunning.lab.match.executor import Progress
from cunning.lab.run.resuming import open_run, require_known
from cunning.lab.train.findings import Findings
from cunning.lab.train.methods import METHODS, Settings, default_method
from cunning.lab.train.run import TrainingRun, Warn, make_learner, train
from cunning.papers.quake.engine.duel import Duel
from cunning.papers.quake.engine.opponent import BotOpponent
from cunning.worlds.catalog import find_soldiers

_AS_SAVED = {"minutes": "fights", "judge_minutes": "judge_fights"}


@dataclass(frozen=True)
class DuelSettings(Settings):
    FIGHTS: ClassVar[str] = "game-minutes"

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
    def rival(self) -> BotOpponent:
        return BotOpponent(self.map or BotOpponent.map, self.bot, self.skill)


class DuelRun(TrainingRun):
    FILE, SETTINGS = "quake.json", DuelSettings


def start_or_resume(
    folder: Path, given: Mapping[str, Any], usual: Mapping[str, Any], resume: bool, progress: Progress, warn: Warn
) -> Findings:
    """`given` holds the settings that the user named, and `usual` the others."""
    run = open_run(DuelRun, folder, given, resume, lambda: _start(folder, {**usual, **given}))
    assert isinstance(run.settings, DuelSettings)
    team = find_soldiers(run.inputs()[0][0])
    with run.on_probation(), closing(Duel(team, run.settings.rival, run.settings.seed)) as duel:
        return train(run, team, duel, 1, progress, warn)


def _start(folder: Path, named: Mapping[str, Any]) -> DuelRun:
    if "team" not in named:
        raise CunningError("name the team: cunning quake train shooter/untrained")
    team = find_soldiers(named["team"])
    require_known(method := named.get("method", default_method(team)), METHODS)
    saved: dict[str, Any] = {_AS_SAVED.get(name, name): value for name, value in named.items()}
    saved |= {"method": method, "against": f"{saved['bot']} at skill {saved['skill']} on {saved['map']}"}
    settings = DuelSettings(**saved)
    make_learner(team, Duel(team, settings.rival, settings.seed), settings)  # so that a mistake leaves no folder
    return DuelRun.create(folder, settings, team, [], {})
