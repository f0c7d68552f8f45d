"""The manager and the real plugin, under Perl, with a harness in OpenKore's place."""

import json
import subprocess
import threading
import time
from pathlib import Path
from unittest.mock import Mock

import pytest
from lab.halting import killed_after_saves
from typer.testing import CliRunner

from cunning.cli.app import app
from cunning.evolution.manager import BotManager
from cunning.hosts.openkore.bot import INCLUDE, Bot

HARNESS = Path(__file__).with_name("openkore.pl")
# The last line is what a bot's own save leaves behind.
CONFIG = f"password hunter2\nfollowTarget Knight\n{INCLUDE}\nfollowDistanceMax 99\n"


def until(condition):
    deadline = time.monotonic() + 120
    while not (found := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.01)
    return found


def happen(bot, event):
    Path(bot, "draft").write_text(event)
    Path(bot, "draft").rename(Path(bot, "event"))
    until(lambda: not Path(bot, "event").exists())


@pytest.fixture
def bots(program, cli, write):
    started = {}

    def bots(count):
        cli("openkore", "plugin", ".")
        for name in map("bot{}".format, range(count)):
            command = [program("perl"), HARNESS, "./cunning.pl", write(f"{name}/config.txt", CONFIG)]
            started[name] = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)
            until(Path(name, "loaded").exists)
        return started

    yield bots
    for process in started.values():
        process.kill()
        assert process.communicate()[1] == ""


def test_the_plugin_reloads_a_script_and_counts_its_exp_and_deaths(bots):
    bots(1)
    bot, (script,) = Bot(Path("bot0")), BotManager("paper", 0, 1).ask()
    bot.try_to_send(script, "first", 2.0)
    until(lambda: bot.status("first"))
    for event in ("die", "respawn", "reset", "die"):
        happen("bot0", event)
        time.sleep(0.15)
    measures, distance = until(lambda: bot.status("first").measures), script.settings["followDistanceMax"]
    assert Path("bot0/loaded").read_text().split() == ["99", f"{distance:g}"]
    assert measures["deaths"] == 2 and measures["score"] == measures["exp_per_hour"] / 4
    assert measures["exp_per_hour"] == pytest.approx(3600 * 8000 / distance, rel=0.2)


def test_bots_that_die_hang_or_drop_out_lose_their_periods_and_not_the_run(bots):
    def misfortunes():
        until(lambda: all(Path(bot, "cunning/status.txt").exists() for bot in started))
        happen("bot0", "disconnect")
        happen("bot1", "hang")
        started["bot2"].kill()

    started = bots(7)
    threading.Thread(target=misfortunes, daemon=True).start()
    options = ("--minutes", 0.005, "--grace", 1, "--generations", 2, "--out", "run", "--json")
    told = CliRunner().invoke(app, list(map(str, ("openkore", "manage", *started, *options))))
    result = json.loads(told.stdout)
    assert told.exit_code == 0 and len(result["curve"]) == 2
    assert {warning["file"] for warning in result["warnings"]} == {f"bot{n}/config.txt" for n in range(3)}
    until(lambda: "period best-" in Path("bot6/cunning/script.txt").read_text())
    assert (
        Path("bot6/cunning/script.txt").read_text().split("\n\n")[1:]
        == Path("run/config.txt").read_text().split("\n\n")[1:]
    )
    assert b"hunter2" not in b"".join(f.read_bytes() for f in Path("run").rglob("*") if f.is_file()) + told.output_bytes


def test_a_killed_manager_goes_on_with_the_same_period(bots, cli):
    command = ("openkore", "manage", *bots(4), "--minutes", 0.003, "--generations", 3, "--out", "run")
    with killed_after_saves(8, *command):  # six for a generation, and then the next one's start and first report
        history = json.loads(Path("run/manager.json").read_text())["history"]
        assert (len(history["generations"]), len(history["period"]["reports"])) == (1, 1)
        assert "another manager has this bot" in cli(*command[:-1], "other", status=2).stderr
    result = cli(*command, "--resume", "--json")
    assert len(result["curve"]) == 3 and result["lost_periods"] == 0
    until(lambda: "period best-" in Path("bot0/cunning/script.txt").read_text())
    assert len(Path("bot0/loaded").read_text().split()) in (4, 5)  # its start, three periods, and perhaps the best


def test_bots_that_never_heard_of_a_period_get_it_whole_and_one_without_the_best_is_named(bots, cli, monkeypatch):
    def send_unless_best(bot, script, period, seconds):
        return "its disk is full" if period.startswith("best") else send(bot, script, period, seconds)

    command = ("openkore", "manage", *bots(2), "--minutes", 0.003, "--generations", 1, "--resume", "--out", "run")
    send, state = Bot.try_to_send, Path("run/manager.json")
    with monkeypatch.context() as patch:
        patch.setattr(Bot, "try_to_send", Mock(side_effect=KeyboardInterrupt))
        cli(*command, status=130)
    saved = json.loads(state.read_text())
    saved["history"]["period"]["began"] -= 3600
    state.write_text(json.dumps(saved).replace('"bots": [[', '"bots": [[-1, '))
    assert "this run is damaged" in cli(*command, status=2).stderr
    state.write_text(json.dumps(saved))
    monkeypatch.setattr(Bot, "try_to_send", send_unless_best)
    result = cli(*command, "--json")
    assert result["lost_periods"] == 0
    assert ["does not get the best script" in warning["message"] for warning in result["warnings"]] == [True, True]


@pytest.mark.parametrize(
    ("status", "fault"),
    [
        ("format 1 period p state done seconds 0 exp 5 deaths 0", "its report is damaged"),
        ("format 1 period p state done seconds 9 exp nan", "its report is damaged"),
        ("format 2 period p state done", "its plugin is of another release; install this one's"),
        ("format 1\r\nperiod p\r\nstate stalled\r\n", "it hung"),
    ],
)
def test_a_report_that_cannot_count(write, status, fault):
    write("bot/cunning/status.txt", status)
    assert Bot(Path("bot")).status("p").fault == fault and Bot(Path("bot")).status("other") is None


def test_a_bot_that_cannot_take_part_is_named_before_anything_starts(cli, write):
    write("a/config.txt", CONFIG)
    write("b/config.txt", "follow 1")
    assert INCLUDE in cli("openkore", "manage", "a", "b", status=2).stderr
    assert "comes twice" in cli("openkore", "manage", "a", "a/", status=2).stderr
    assert "no measure 'zeny'" in cli("openkore", "manage", "a", "b", "--fitness", "zeny", status=2).stderr
    assert "divides by zero" in cli("openkore", "manage", "a", "b", "--fitness", "1/deaths", status=2).stderr
    assert not Path("runs").exists()
