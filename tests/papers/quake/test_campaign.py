import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest
from folders import SAMPLES

from cunning.papers.quake.campaign.campaign_file import STOCK_CAMPAIGN, read_campaign
from cunning.papers.quake.campaign.enemies import DIFFICULTIES, Enemies
from cunning.papers.quake.campaign.players import HumanPlayer, StandIn
from cunning.worlds.catalog import find_quake_team, stock_teams


def decisions(folder):
    return json.loads(Path(folder, "soldier.qtable").read_text())["decisions"]


def test_a_stand_in_wins_every_level_over_two_sessions_and_is_remembered(engine, servers, cli, write):
    write("short.toml", "".join(f'[[level]]\nmap = "{m}"\nfrags = 1\n' for m in ("gatehouse", "aggressor", "temple")))
    command = ["quake", "campaign", "short.toml", "--save", "save", "--json", "--stand-in"]
    write("idle.brain", "ALWAYS Stay")  # one that shoots can get its frag within these three seconds
    first = cli(*command, "idle.brain", "--difficulty", "easy", "--minutes", 0.05)
    assert (first["won"], first["level"], first["attempts"][0]["end"]) == (False, 1, "left")
    taught = decisions("save/enemies")
    second = cli(*command, "shooter/fsm")
    assert (second["won"], second["difficulty"]) == (True, "easy")
    assert [attempt["level"] for attempt in second["attempts"] if attempt["end"] == "won"] == [1, 2, 3]
    assert decisions(stock_teams()["shooter/trained"]) < taught < decisions("save/enemies")
    assert len(json.loads(Path("save/progress.json").read_text())["attempts"]) == 1 + len(second["attempts"])
    assert all(server.process.poll() is not None for server in servers)


def test_a_lost_level_is_played_again_and_a_save_goes_on_where_it_was(engine, cli, write, monkeypatch):
    write("own.toml", 'title = "A \\"; quit; echo"\nplan = """\n@ . . . . @\n. . . . . .\n@ . . . . @\n"""')
    write("campaign.toml", '[[level]]\nmap = "temple"\n[[level]]\nmap = "own.toml"\nlives = 1\nenemies = 3\n')
    shutil.copytree(SAMPLES / "campaign-1" / "save", "save")
    write("idle.brain", "ALWAYS Stay")
    quit_after_two_losses(monkeypatch, StandIn)
    output = cli(
        "quake", "campaign", "campaign.toml", "--stand-in", "idle.brain", "--save", "save", "--minutes", 1, "--json"
    )
    assert [(attempt["level"], attempt["end"]) for attempt in output["attempts"][:2]] == [(2, "lost")] * 2
    other = [write("other.toml", '[[level]]\nmap = "own.toml"'), "--stand-in", "idle.brain", "--save", "save"]
    assert "this save is of the campaign 'campaign'" in cli("quake", "campaign", *other, status=2).stderr


def test_a_difficulty_changes_only_how_the_enemies_learn():
    team = find_quake_team("shooter/trained")
    easy, hard = (Enemies(team, name).team_of(1).brains[0] for name in ("easy", "hard"))
    assert {name for name, value in vars(easy).items() if value != getattr(hard, name)} == {"q"}
    changed = {name for name, value in vars(easy.q).items() if value != getattr(hard.q, name)}
    assert changed == {"first_temperature", "last_temperature", "curiosity", "memory"}
    assert list(DIFFICULTIES) == ["easy", "normal", "hard"]


def test_the_stock_campaign_has_our_levels_and_one_of_the_games():
    titles = [level.title for level in read_campaign(STOCK_CAMPAIGN).levels]
    assert titles == ["The Gatehouse", "The Foundry", "aggressor", "The Sunken Temple"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('[[level]]\nmap = "gatehose"', "c.toml:2:1: OpenArena has no map 'gatehose'; did you mean 'gatehouse'"),
        ('[[level]]\nmap = "none.toml"', "none.toml"),
        ('[[level]]\nmap = "temple"\nenemies = 9', "c.toml:3:1: enemies"),
        ('enemy = "shooter/fsm"\n[[level]]\nmap = "temple"', "whose Q-brain has a 'reward:' line"),
    ],
)
def test_a_campaigns_mistake_leaves_no_save(engine, cli, write, text, message):
    arguments = [write("c.toml", text), "--stand-in", "shooter/fsm", "--save", "save"]
    assert message in cli("quake", "campaign", *arguments, status=2).stderr
    assert not Path("save").exists()


def test_the_games_own_client_joins_loses_and_follows_into_the_next_map(engine, program, cli, write, monkeypatch):
    program("openarena")
    settings = "cl_renderer opengl1", "r_mode 0", "r_fullscreen 0", "com_maxfps 10", "s_initsound 0", "net_enabled 1"
    write(".openarena/baseoa/q3config.cfg", "".join(f"seta {line}\n" for line in (*settings, "com_introplayed 1")))
    write("pit.toml", 'plan = """\n@ . . . @\n. . . . .\n@ . . . @\n"""')
    write("c.toml", '[[level]]\nmap = "pit.toml"\nenemies = 3\nlives = 1')
    screen = [program("Xvfb", "xvfb"), "-displayfd", "1", "-nolisten", "tcp", "-screen", "0", "640x480x24"]
    with subprocess.Popen(screen, stdout=subprocess.PIPE, text=True) as xvfb:
        try:
            monkeypatch.setenv("DISPLAY", f":{xvfb.stdout.readline().strip()}")
            quit_after_two_losses(monkeypatch, HumanPlayer)
            monkeypatch.setenv("HOME", os.fspath(Path.cwd()))
            output = cli(
                "quake", "campaign", "c.toml", "--difficulty", "hard", "--save", "save", "--minutes", 1, "--json"
            )
        finally:
            xvfb.terminate()
    assert [attempt["end"] for attempt in output["attempts"][:2]] == ["lost", "lost"]


def test_without_a_screen_nobody_can_play(engine, program, cli, monkeypatch):
    program("openarena")
    for variable in ("DISPLAY", "WAYLAND_DISPLAY"):
        monkeypatch.delenv(variable, raising=False)
    assert "there is no screen" in cli("quake", "campaign", "--save", "save", status=2).stderr


def quit_after_two_losses(monkeypatch, kind):
    def has_quit(player, has_quit=kind.has_quit):
        return has_quit(player) or Path("save/progress.json").read_text().count('"lost"') >= 2

    monkeypatch.setattr(kind, "has_quit", has_quit)
