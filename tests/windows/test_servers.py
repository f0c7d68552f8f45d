import json
import socket
import time
from http.cookiejar import CookieJar
from pathlib import Path
from urllib.request import HTTPCookieProcessor, ProxyHandler, build_opener

from cunning.agent.attaching.attach import open_link
from cunning.agent.attaching.messages import Settings
from cunning.inspector.arguments import read_arguments
from cunning.inspector.session import Session
from cunning.inspector.training.trainer import Trainer


def address_of(server):
    line = server.stdout.readline()
    assert line, server.communicate()[1]
    return json.loads(line)


def page_at(url):
    with build_opener(ProxyHandler({}), HTTPCookieProcessor(CookieJar())).open(url) as page:
        return page.read()


def test_serve_decides_and_saves_and_keeps_its_port_to_itself(write, spawn):
    write("a.brain", "ALWAYS go WITH 0.5")
    address = address_of(spawn("serve", "a.brain", "--port", 0, "--json"))
    calls = [
        {"call": "create", "agent": "w", "learn": "outcomes"},
        {"call": "decide", "agent": "w", "scene": {"self": {}}},
        {"call": "save", "agent": "w", "name": "Zoë"},
    ]
    with socket.create_connection((address["host"], address["port"])) as link:
        link.sendall(json.dumps({"calls": calls}).encode() + b"\r\n")
        assert json.loads(link.makefile("rb").readline())["results"][1]["action"] == "go"
    assert Path("saves/Zoë.json").is_file()

    second = spawn("serve", "a.brain", "--port", address["port"], "--json")
    assert "cannot listen on port" in second.stdout.readline() and second.wait() == 2


def test_the_inspector_starts_and_serves_its_page(spawn):
    address = address_of(spawn("inspect", "brawl/random", "brawl/random", "--port", 0, "--no-browser", "--json"))
    assert b"<title>Cunning</title>" in page_at(address["url"])


def test_an_attached_game_is_heard_and_goes_on_when_its_inspector_dies(brain):
    link, agent = open_link(Settings("game", 0, False, 16)), brain("ALWAYS go").agent()
    try:
        first_reply = link.reply
        while link.reply is first_reply or not link.collector.taps:
            assert link.is_open and agent.decide({"self": {"x": 1, "y": 2}}).action == "go"
            time.sleep(0.05)
        assert b"<title>Cunning</title>" in page_at(link.address)
    finally:
        link.inspector.kill()
    while link.is_open:
        assert agent.decide({"self": {}}).action == "go"
        time.sleep(0.05)


def test_a_game_that_hangs_is_shown_as_far_as_it_came_and_plays_again_once_mended(game):
    world = game("a[0].decide({'self': {}})\ntime.sleep(999)\nreturn 1")[1]
    arguments = read_arguments(["a.brain"], None, 0, 0, None, game_settings={"world": world}, timeout=600.0)
    session = Session(arguments, Trainer(arguments.out, None))

    def until(condition):
        while not condition():
            session.tick()
            assert not session.source.error
            time.sleep(0.05)

    try:
        until(lambda: session.playback)
        assert session.source.is_waiting and str(session.decision.action) == "left"
        game("a[0].decide({'self': {}})\nreturn 1")
        until(lambda: session.recording.header.outcome == 1)
    finally:
        arguments.matchups.close()
