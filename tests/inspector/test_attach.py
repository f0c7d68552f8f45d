"""Games in other processes, and the inspectors that they start."""

import json
import socket
import subprocess
import sys
from contextlib import suppress
from http.client import HTTPConnection
from pathlib import Path
from urllib.parse import urlsplit

import psutil
import pytest
from agent.serving.test_serve import Client
from inspector.steps import click, retype, show
from playwright.sync_api import expect

from cunning.agent.recording.file import read_replay

GUARD = "IF health < 30 THEN flee WITH 0.9\nALWAYS patrol WITH 0.5\n"

# It plays the turns that each line of its input asks for, and prints the last one's actions.
GAME = """
import sys, cunning
brain = cunning.load("guard.brain")
guards, turn = [brain.agent()], 0
print(cunning.attach(port=0, browser=False), "nicegui" in sys.modules, flush=True)
guards.append(brain.agent())
guards[0].label("Old Tom", side=1)
for line in sys.stdin:
    for turn in range(turn + 1, turn + 1 + int(line)):
        scenes = [{"self": {"id": n, "health": min(turn, 99), "x": turn, "y": 9 * n}} for n in (0, 1)]
        actions = [guard.decide(scene, turn / 10).action for guard, scene in zip(guards, scenes)]
    print(*actions, flush=True)
"""


@pytest.fixture
def inspector_of(monkeypatch, tmp_path_factory):
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path_factory.mktemp("state")))  # for its token
    found = []
    yield lambda game: found.extend(psutil.Process(game.pid).children()) or found[-1]
    for process in found:
        with suppress(psutil.NoSuchProcess):
            process.kill()


def test_watching_questioning_and_editing_a_game_in_another_process(inspector_of, visit, write):
    write("guard.brain", GUARD)
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen([sys.executable, write("game.py", GAME)], text=True, **pipes) as game:

        def play(turns):
            print(turns, file=game.stdin, flush=True)
            return game.stdout.readline().split()

        address, imports_nicegui = game.stdout.readline().split()
        inspector_of(game)
        assert imports_nicegui == "False" and play(100) == ["patrol", "patrol"]
        page = visit(address)
        expect(page.locator(".card b").get_by_text("guard 1")).to_be_visible()
        expect(page.locator(".view-rules h2")).to_contain_text("Old Tom chose patrol")

        page.get_by_label("Timeline").fill("39")  # from before the page was opened
        expect(page.locator(".view-rules h2")).to_contain_text("Old Tom chose flee")
        expect(page.locator(".view-rules")).to_contain_text("At 0:02.0")
        assert play(1) == ["patrol", "patrol"]
        click(page, "Live")
        expect(page.locator(".view-rules")).to_contain_text("At 0:10.1")

        show(page, "Brain")
        retype(page, 2, "ALWAYS nap WITH 0.5")
        page.keyboard.press("Control+s")
        expect(page.get_by_text("Your edit of guard.brain is sent")).to_be_visible()
        while play(1) != ["nap", "nap"]:
            page.wait_for_timeout(50)
        expect(page.get_by_text("The game took up the edit of guard.brain")).to_be_visible()

        errors = game.communicate("many\n")[1]  # so the inspector holds none of the game's streams
        assert errors.startswith(f"The inspector is at {address}\nTraceback")
    expect(page.get_by_text("The game crashed.")).to_be_visible()
    expect(page.get_by_role("alert")).to_contain_text("ValueError: invalid literal for int()")
    with page.expect_download() as download:
        click(page, "Save replay")
    replay = read_replay(Path(download.value.path()))
    assert len(replay.decisions) > 2 * 101 and len(replay.header.snapshots) == 2


def status_of(address, path, **headers):
    connection = HTTPConnection(urlsplit(address).netloc, timeout=120)
    connection.request("GET", path, headers=headers)
    with connection.getresponse() as response:
        connection.close()
        return response.status


def test_serve_goes_on_while_its_inspector_is_stopped_and_after_it_has_died(inspector_of, spawn, write):
    server = spawn(
        "serve", write("guard.brain", GUARD), "--port", 0, "--inspect", "--inspect-port", 0, "--no-browser", "--json"
    )
    printed = json.loads(server.stdout.readline())
    address, inspector, client = printed["inspector"], inspector_of(server), Client(printed["port"])
    assert server.stderr.readline() == f"The inspector is at {address}\n"
    assert [each.laddr.ip for each in inspector.net_connections()] == ["127.0.0.1"]
    assert client.call("create", side=2) == {"error": "'side' must be 0 or 1, not 2"}
    assert client.call("create", side=1) == {}

    def play(count):
        scene = {"self": {"health": 9, "id": "x" * 5000}}  # which fills the pipe soon
        results = client.ask(*[{"call": "decide", "agent": "wolf", "scene": scene}] * count)
        assert [result["action"] for result in results] == ["flee"] * count

    assert status_of(address, "/") == 403
    assert status_of(address, f"/?{urlsplit(address).query}", Host="example.com") == 403
    assert status_of(address, f"/?{urlsplit(address).query}") == 307
    inspector.suspend()
    for _ in range(3):
        play(400)
    inspector.kill()
    assert any("the inspector has ended, and the game goes on" in server.stderr.readline() for _ in range(2))
    play(1)
    client.close()
    server.terminate()
    assert server.communicate()[0] == "" and server.returncode == 0


def test_a_port_that_is_taken_is_named(inspector_of, cli, write):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port, guard = taken.getsockname()[1], write("guard.brain", GUARD)
        result = cli("serve", guard, "--port", 0, "--inspect", "--inspect-port", port, status=2)
    assert f"cannot listen on 127.0.0.1:{port}" in result.stderr
    assert "--no-browser needs --inspect" in cli("serve", guard, "--no-browser", status=2).stderr
