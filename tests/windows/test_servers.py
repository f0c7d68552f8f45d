import json
import socket
from http.cookiejar import CookieJar
from pathlib import Path
from urllib.request import HTTPCookieProcessor, ProxyHandler, build_opener


def address_of(server):
    line = server.stdout.readline()
    assert line, server.communicate()[1]
    return json.loads(line)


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
    browser = build_opener(ProxyHandler({}), HTTPCookieProcessor(CookieJar()))
    with browser.open(address["url"]) as page:
        assert b"<title>Cunning</title>" in page.read()
