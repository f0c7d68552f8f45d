"""A campaign, from its file and a player's save to what is saved at the end."""

from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

from cunning.campaign.enemies import DIFFICULTIES, Enemies, require_a_learner
from cunning.campaign.plan import read_plan
from cunning.campaign.players import Person, StandIn
from cunning.campaign.progress import ENEMIES, Attempt, Progress, create_save, is_new, read_progress, write_progress
from cunning.campaign.sitting import Sitting, stages_of
from cunning.errors import CunningError
from cunning.files.locks import sole_writer
from cunning.hosts.quake.install import find_server
from cunning.names import fold, suggestion
from cunning.resolver import find_soldiers


@dataclass(frozen=True)
class Options:
    difficulty: str | None = None  # None keeps the save's
    restart: bool = False
    stand_in: str | None = None
    starts_client: bool = True
    minutes: float | None = None
    seed: int = 0


@dataclass(frozen=True)
class Summary:
    progress: Progress
    levels: int
    attempts: list[Attempt]  # of this sitting
    lessons: dict[str, tuple[str, str]]  # by state: the enemies' best choice before it, and after

    @property
    def is_won(self) -> bool:
        return self.progress.level > self.levels


def play_campaign(file: Path, folder: Path, options: Options, tell: Callable[[str], None]) -> Summary:
    plan, install = read_plan(file), find_server()
    if options.difficulty and fold(options.difficulty) not in DIFFICULTIES:
        raise CunningError(f"unknown difficulty '{options.difficulty}'{suggestion(options.difficulty, DIFFICULTIES)}")
    player = StandIn(find_soldiers(options.stand_in)) if options.stand_in else Person(options.starts_client, tell)
    if newcomers := is_new(folder) and find_soldiers(plan.enemy):
        require_a_learner(newcomers)
    tell("Building the levels (the first time, kernels take up to a minute to compile).")
    stages = stages_of(plan, install)
    if newcomers:
        create_save(folder, file, newcomers)
    with sole_writer(folder, "this save is being played already"):
        progress = read_progress(folder, file)
        level = 1 if options.restart or progress.level > len(stages) else progress.level
        progress = progress.model_copy(
            update={"level": level, "difficulty": fold(options.difficulty or progress.difficulty)}
        )
        squad, attempts = Enemies(find_soldiers(str(folder / ENEMIES)), progress.difficulty), []
        before, sitting = squad.habits(), Sitting(plan, squad, player, options.seed + len(progress.attempts), tell)
        write_progress(folder, progress)
        try:
            with closing(sitting.play(install, stages, level, options.minutes)) as played:
                for attempt in played:
                    attempts.append(attempt)
                    level += attempt.end == "won"
                    progress = progress.model_copy(update={"level": level, "attempts": (*progress.attempts, attempt)})
                    write_progress(folder, progress)
                    tell(f"  {attempt.end.capitalize()}: frags {attempt.frags}, deaths {attempt.deaths}.")
        finally:
            squad.save()
    changes = {
        state: (before[state], best) for state, best in squad.habits().items() if before.get(state, best) != best
    }
    return Summary(progress, len(stages), attempts, changes)
