"""What a run in a user's game ends with, and what it may be resumed in."""

import json
import shutil
import signal
from pathlib import Path

import pytest
from folders import SAMPLES

from cunning.inspector.training.summary import read_run_summary
from cunning.lab.run.folder import RunFolder
from cunning.worlds.own_game.modules import game_files
from cunning.worlds.own_game.source import CommandSource, FunctionSource

GAME = """
import random, rules
def fight(a, b, seed):
    a[0].decide({"self": {}})
    return 1 if random.Random(seed).random() < rules.ODDS - float(open("malus.txt").read()) else -1
def other(a, b, seed):
    return fight(a, b, seed)
"""
SIZES = {"train": ("--fights", 64), "evolve": ("--generations", 3, "--population", 8, "--fights-each", 5)}


@pytest.fixture(autouse=True)
def _without_plots(monkeypatch):
    for name in ("train.report._progress_plot", "train.report._weights_plot", "evolve.report._curve"):
        monkeypatch.setattr(f"cunning.lab.{name}", lambda *_: b"")


@pytest.mark.parametrize("command", ["train", "evolve"])
def test_a_changed_game_is_refused_until_it_is_accepted_and_the_start_is_then_judged_again(
    cli, write, monkeypatch, command
):
    for name, text in {"game.py": GAME, "rules.py": "ODDS = 0.5", "malus.txt": "0"}.items():
        write(name, text)
    brain = write("a.brain", "ALWAYS left WITH 0.6\nALWAYS right WITH 0.4")
    with monkeypatch.context() as patch:
        patch.setattr(RunFolder, "write_team", lambda *_: signal.default_int_handler(0, None))
        cli(command, brain, "--world", "game.py", "--fights", 32, "--out", "run", "--jobs", 1, status=130)
    resume, saved = (command, "--resume", "--out", "run", "--jobs", 1, "--world"), sorted(Path("run").glob("*.json"))
    before = saved[0].read_bytes()
    if command == "train":
        assert "began in game.py, not game.py:other" in cli(*resume, "game.py:other", status=2).stderr
        write("malus.txt", "0.4")
        assert "the same seeds give other fights" in cli(*resume, "game.py", status=2).stderr
        write("malus.txt", "0")
    write("rules.py", "ODDS = 1")
    told = cli(*resume, "game.py", status=2).stderr
    assert "in rules.py" in told and "--accept-changes" in told and saved[0].read_bytes() == before
    result = cli(*resume, "game.py", "--accept-changes", "--json")
    assert (result["before"]["win_rate"], result["after"]["win_rate"], result["verdict"]) == (1, 1, "undecided")
    assert "has finished" in cli(*resume, "game.py:other", status=2).stderr


def test_a_run_of_format_1_refuses_a_changed_game_too(cli, write):
    samples = SAMPLES / "own-game-run-1"
    shutil.copytree(samples / "unswapped", "run")
    write("game.py", (samples / "game.py").read_text().replace("0.6", "0.9"))
    assert "in game.py" in cli("train", "--resume", "--out", "run", "--world", "game.py", status=2).stderr


def test_a_games_files_include_those_that_it_imports_late_and_no_others(write):
    main = write("duel.py", "import json\ndef fight(a, b, seed):\n    from pack.bosses import dragon")
    write("pack/bosses/dragon.py", "from ..loot import GOLD")
    for name in ("pack/__init__.py", "pack/loot.py", "pack/unused.py", "editor.py"):
        write(name, "")
    imported = {"pack", "pack.bosses.dragon", "pack.loot"}
    assert game_files(FunctionSource("duel.py", "fight", main), {"duel": str(main)}).keys() == {"__main__", *imported}
    assert game_files(CommandSource(("python", "duel.py", "x" * 999)), {}).keys() == {"duel", *imported}


@pytest.mark.parametrize("command", ["train", "evolve"])
@pytest.mark.usefixtures("without_workers")
def test_a_team_that_proves_worse_is_kept_beside_its_start(cli, game, write, command):
    """Learning is paid for going right, and in the seeds of the judging that loses."""
    world = game(
        "right = a[0].decide({'self': {}}).action == 'right'\nreturn 1 if right != (seed >> 1 in JUDGED) else -1",
        "from cunning.lab.match.executor import seeding_of\n"
        "JUDGED = {seeding_of(0, 'judge', n).seed % 2**31 >> 1 for n in range(20)}",
    )
    start = write("a.brain", "ALWAYS left WITH 0.55\nALWAYS right WITH 0.5").read_text()
    printed = cli(command, "a.brain", *world, *SIZES[command], "--judge-fights", 20, "--out", "run", "--jobs", 1).stdout
    assert "It got worse" in printed and "the run's team is the start" in printed and "run/learned" in printed
    assert Path("run/a.brain").read_text() == start != Path("run/learned/a.brain").read_text()
    assert "holds the team as it was" in Path("run/report.html").read_text()
    assert cli("check", "run/learned", "--json")["errors"] == []
    shown = read_run_summary(Path("run"))
    assert shown.learned.folder == Path("run/learned") and not shown.learned.edited and shown.diffs
    result = cli(command, "--resume", "--out", "run", *world, "--json")
    assert (result["verdict"], result["learned_folder"], result["warnings"]) == ("worse", "learned", [])


@pytest.mark.parametrize(
    ("command", "fitness", "odds_as_b", "verdict"),
    [
        ("evolve", "outcome", 0.5, "undecided"),
        ("train", "2 * outcome", 1, "better"),
    ],
)
@pytest.mark.usefixtures("without_workers")
def test_a_team_that_got_worse_on_one_side_is_told_of_and_kept_beside_its_start_unless_it_is_better_overall(
    cli, game, write, command, fitness, odds_as_b, verdict
):
    """Going right wins as b, and loses as a; but as a it only does so in the judging, so that it is always learned."""
    world = game(
        "ours, theirs = (team[0].decide({'self': {}}).action for team in (a, b))\n"
        "if 'wait' not in (ours, theirs):\n    return 0\n"
        "is_judged, luck = seed >> 1 in JUDGED, chance.random()\n"
        "if theirs == 'wait':\n    return -1 if ours == 'right' and is_judged and luck < 0.5 else 1\n"
        f"return -1 if theirs == 'right' and luck < {odds_as_b} else 1",
        "from cunning.lab.match.executor import seeding_of\n"
        "JUDGED = {seeding_of(0, 'judge', n).seed % 2**31 >> 1 for n in range(80)}",
    )
    start = write("a.brain", "ALWAYS left WITH 0.55\nALWAYS right WITH 0.5").read_text()
    teams = ("a.brain", "--against", write("b.brain", "ALWAYS wait"), "--swap", "--fitness", fitness)
    printed = cli(command, *teams, *world, *SIZES[command], "--judge-fights", 80, "--out", "run", "--jobs", 1).stdout
    result = cli(command, "--resume", "--out", "run", *world, "--json")
    (warning,) = result["warnings"]
    for told in (
        printed,
        Path("run/report.html").read_text(),
        warning["message"],
        *read_run_summary(Path("run")).warnings,
    ):
        assert "It got worse as a" in told and "--no-swap trains a hero against monsters" in told
        assert "worse as b" not in told
    is_kept = verdict != "better"
    assert (result["verdict"], result["learned_folder"]) == (verdict, "learned" if is_kept else None)
    assert (Path("run/a.brain").read_text() == start) == is_kept == Path("run/learned/a.brain").exists()


@pytest.mark.usefixtures("without_workers")
def test_a_fitness_that_fails_late_loses_nothing_and_can_be_mended(cli, game):
    world = game("return {'gold': chance.random(), 'left': int(a[0].decide({'self': {}}).action == 'left')}")
    train = ("train", "a.brain", *world, "--fights", 32, "--judge-fights", 4, "--out", "run", "--jobs", 1, "--resume")
    assert "--accept-changes --fitness" in cli(*train, "--fitness", "gold / left", status=2).stderr
    assert json.loads(Path("run/run.json").read_text())["history"]["before"]
    assert "--accept-changes" in cli(*train, "--fitness", "gold + 9", status=2).stderr
    result = cli(*train, "--fitness", "gold + 9", "--accept-changes", "--json")
    assert result["before"]["fitness"]["measure"] == "gold + 9" and result["before"]["fitness"]["mean"] > 9
