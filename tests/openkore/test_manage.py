"""The manager and the real plugin, under Perl, with a harness in OpenKore's place."""

import json
import subprocess
import time
from pathlib import Path

import pytest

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


def history():
    state = Path("run/manager.json")
    return json.loads(state.read_text())["history"] if state.exists() else {"generations": [], "period": None}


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


def test_bots_that_die_hang_or_drop_out_lose_their_periods_and_not_the_run(bots, spawn):
    started = bots(7)
    manager = spawn(
        "openkore", "manage", *started, "--minutes", 0.01, "--grace", 1, "--generations", 3, "--out", "run", "--json"
    )
    until(lambda: all(Path(bot, "cunning/status.txt").exists() for bot in started))
    happen("bot0", "disconnect")
    happen("bot1", "hang")
    started["bot2"].kill()
    output, told = manager.communicate()
    result = json.loads(output)
    assert manager.returncode == 0 and len(result["curve"]) == 3
    assert {warning["file"] for warning in result["warnings"]} == {f"bot{n}/config.txt" for n in range(3)}
    until(lambda: "period best-" in Path("bot6/cunning/script.txt").read_text())
    assert (
        Path("bot6/cunning/script.txt").read_text().split("\n\n")[1:]
        == Path("run/config.txt").read_text().split("\n\n")[1:]
    )
    assert b"hunter2" not in b"".join(f.read_bytes() for f in Path("run").rglob("*") if f.is_file()) + told.encode()


def test_a_killed_manager_goes_on_with_the_same_period(bots, spawn, cli):
    command = ("openkore", "manage", *bots(4), "--minutes", 0.01, "--generations", 4, "--out", "run")
    manager = spawn(*command)
    until(
        lambda: (
            history()["generations"]
            and (period := history()["period"])
            and Bot(Path("bot3")).status(period["name"] + "-4")
        )
    )
    assert "another manager has this bot" in cli(*command[:-1], "other", status=2).stderr
    manager.kill()
    manager.wait()
    result = cli(*command, "--resume", "--json")
    assert len(result["curve"]) == 4 and result["lost_periods"] == 0
    until(lambda: "period best-" in Path("bot0/cunning/script.txt").read_text())
    assert len(Path("bot0/loaded").read_text().split()) in (5, 6)  # its start, four periods, and perhaps the best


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
