"""The results as Markdown."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from statistics import fmean

from cunning.lab.match.statistics import mean_interval, wilson_interval
from games_support.game import Game
from games_support.measure import Stage, Task
from games_support.store import Store

_COSTS = ("Fights", "Game steps", "CPU seconds")


def report(tasks: Sequence[Task], store: Store) -> Iterator[str]:
    """A family's games share their tables. The tasks come game by game, and row by row."""
    for family, own in groupby(tasks, key=lambda task: task.game.name.split("/")[0]):
        own = list(own)
        games = list({task.game.name: task.game for task in own}.values())
        rows = [row for _, seeds in groupby(own, key=lambda t: (t.game.name, t.row)) for row in _rows([*seeds], store)]
        published = [(game.name, each.player, each.result, each.source) for game in games for each in game.published]
        judged = "Win rate" if games[0].has_winner else "Score"
        yield f"### {family}\n"
        yield _table(("Game", "Player", f"{judged} (95% interval)", "Each training seed", *_COSTS), rows)
        if published:
            yield _table(("Game", "Published player", judged, "Source"), published)
        yield from dict.fromkeys(
            f"- {task.row}: `cunning {task.game.learners[task.row]}`" for task in own if task.row in task.game.learners
        )
        yield from dict.fromkeys(f"- Each player is judged on the same {game.judge_fights} seeds." for game in games)
        if older := sum(map(store.is_older, own)):
            yield f"- {older} of these measurements are from another version of Cunning's source."
        yield ""
    yield "The interval is over the training seeds where there are several, and otherwise over the fights."
    yield "Costs are means for one training run. Cunning's include its start-up, checks and own judging fights."


def _rows(seeds: Sequence[Task], store: Store) -> Iterator[Sequence[str]]:
    game, name, learns = seeds[0].game, seeds[0].row, seeds[0].seed is not None
    runs = [stages for stages in map(store.stages, seeds) if stages]
    if not runs:
        yield (game.name, name, "not measured yet", "", "", "", "")
    for stages in zip(*runs, strict=True):
        each = [_shown(game, _value(game, stage)) for stage in stages] + ["not yet"] * (len(seeds) - len(runs))
        costs = zip(*((stage.fights, stage.steps, stage.cpu_seconds) for stage in stages), strict=True)
        training = (
            [", ".join(each), *(f"{fmean(cost):,.0f}" if any(cost) else "" for cost in costs)] if learns else [""] * 4
        )
        yield (game.name, name, _summary(game, stages), *training)


def _summary(game: Game, stages: Sequence[Stage]) -> str:
    values, results = [_value(game, stage) for stage in stages], stages[0].results
    if len(stages) > 1:
        interval = mean_interval(values, 0, 1) if game.has_winner else mean_interval(values)
    else:
        interval = wilson_interval(results.count(1), len(results)) if game.has_winner else mean_interval(results)
    return "{} ({} to {})".format(*(_shown(game, value) for value in (fmean(values), *interval)))


def _value(game: Game, stage: Stage) -> float:
    return stage.results.count(1) / len(stage.results) if game.has_winner else fmean(stage.results)


def _shown(game: Game, value: float) -> str:
    return f"{value:.1%}" if game.has_winner else f"{value:.1f}"


def _table(header: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    lines = [f"| {' | '.join(row)} |\n" for row in (header, *rows)]
    return "".join([lines[0], "|---" * len(header) + "|\n", *lines[1:]])
