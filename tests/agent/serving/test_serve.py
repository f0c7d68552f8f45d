"""The real server, over real sockets."""

import json
import shutil
import socket
import struct
import subprocess
import sys

import pytest
from agent.test_reload import eventually
from folders import SAMPLES

HUNTER = "sense gap\n near falling 0 10\nIF gap[prey] IS near THEN bite(force 2)[prey]\nsteer toward prey spread 9"
SCENE = {
    "self": {"x": 0, "y": 0},
    "prey": [{"id": "far", "gap": 9, "x": 0, "y": 9}, {"id": 7, "gap": 5, "x": 0, "y": 5}],
}


class Client:
    def __init__(self, port):
        self.socket = socket.create_connection(("127.0.0.1", port), timeout=60)
        self.replies = self.socket.makefile("rb")

    def send(self, line):
        self.socket.sendall(line + b"\n")
        return json.loads(self.replies.readline())

    def ask(self, *calls):
        return self.send(json.dumps({"format": 1, "calls": calls}).encode())["results"]

    def call(self, call, agent="wolf", **keys):
        return self.ask({"call": call, "agent": agent, **keys})[0]

    def close(self):
        self.replies.close()
        self.socket.close()


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    folder = tmp_path_factory.mktemp("served")
    for name, text in {
        "hunter": HUNTER,
        "doors": "ALWAYS left\nALWAYS right",
        "live": "ALWAYS walk",
        "thief": "memory n 0\nALWAYS SET n = n + 1\nIF gap[prey1] < 99 THEN rob[prey]\n"
        "sequence rob\n  grab(force = 1 / (n - 1))\n  run FOR 5",
        "cub": "IF TeamTarget[prey] THEN nip[prey]",
    }.items():
        (folder / f"{name}.brain").write_text(text)
    command = [
        sys.executable,
        "-m",
        "cunning",
        "serve",
        "hunter.brain",
        "doors.brain",
        "live.brain",
        "cub.brain",
        "thief.brain",
        "--port",
        "0",
    ]
    with (folder / "log").open("w") as log:
        server = subprocess.Popen([*command, "--json"], cwd=folder, stdout=subprocess.PIPE, stderr=log)
    address = json.loads(server.stdout.readline())
    assert address["host"] == "127.0.0.1"
    yield folder, address["port"]
    server.terminate()
    assert server.communicate()[0] == b"" and server.returncode == 0
    assert "Traceback" not in (folder / "log").read_text()


@pytest.fixture
def client(served):
    client = Client(served[1])
    assert client.call("create", brain="Hunter") == {}
    yield client
    assert client.call("decide", scene=SCENE)["action"] == "bite"
    client.close()


def test_many_agents_in_one_request_and_a_faulty_call_spoils_only_itself(client):
    client.ask(*({"call": "create", "agent": float(n), "brain": "hunter", "seed": float(n)} for n in range(300)))
    calls = [{"call": "decide", "agent": n, "scene": SCENE, "now": 1} for n in range(300)]
    calls[5]["scene"] = {"self": {}, "prey": [{"gpa": 1}]}
    results = client.ask(*calls)
    assert "the sense 'gap' of prey[0] is missing" in results.pop(5)["error"]
    target = {"class": "prey", "index": 1, "id": 7}
    assert (
        results
        == [
            {
                "action": "bite",
                "arguments": {"force": 2},
                "behavior": "bite",
                "target": target,
                "score": 0.5,
                "outputs": {},
            }
        ]
        * 299
    )
    assert "bite(force 2) on prey[1]" in client.call("decide", scene=SCENE, explain=True)["explanation"]
    assert client.call("steer", scene=SCENE) == {"x": 0, "y": 1}


@pytest.mark.parametrize(
    ("line", "message"),
    [
        (b'{"calls": [', "not valid JSON"),
        (b"\xff\xfe{}", "not UTF-8"),
        (b"[1]", "a request is one object"),
        (b'{"call": "decide"}', "needs a list of calls"),
        (b'{"format": 2, "calls": []}', "upgrade Cunning"),
        pytest.param(b"[" * 100_000, "nests too deeply", id="deep"),
        pytest.param(b'{"calls": [], "x": "' + b"x" * (9 << 20) + b'"}', "over the limit of 4 MB", id="oversized"),
    ],
)
def test_a_bad_line_gets_an_error_and_the_connection_goes_on(client, line, message):
    reply = client.send(line)
    assert message in reply["error"] and reply["format"] == 1


def test_a_line_as_other_languages_write_it(client):
    line = '\r\n\ufeff{"Format": 1.0, "ID": "x", "Calls": [{"Call": "Reward", "Agent": "wolf", "Amount": 1}]}\r'
    assert client.send(line.encode()) == {"format": 1, "id": "x", "results": [{}]}


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (3, "must be a JSON object"),
        ({"call": "decied"}, "did you mean 'decide'?"),
        ({"call": "decide", "agent": "wolf"}, "needs the key 'scene'"),
        ({"call": "decide", "agent": "wolf", "sceen": {}}, "did you mean 'scene'?"),
        ({"call": "decide", "agent": "wolf", "scene": [], "now": "x"}, "must be a JSON object"),
        ({"call": "decide", "agent": "wolf", "scene": SCENE, "now": 1e400}, "'now' must be"),
        ({"call": "decide", "agent": "wofl", "scene": SCENE}, "did you mean 'wolf'?"),
        ({"call": "finish", "agent": ["wolf"]}, "must be a name"),
        ({"call": "finish", "agent": "wolf", "result": True}, "not True"),
        ({"call": "reward", "agent": "wolf", "measures": {"self": "much"}}, "must be a finite number"),
        ({"call": "create", "agent": "wolf", "brain": "hunter"}, "already"),
        ({"call": "status", "agent": "wolf", "Agent": "x"}, "the key 'Agent' is given twice"),
        ({"call": "decide", "agent": "wolf", "scene": {"self": {"unusable": {"0": True}}}}, "is no action's name"),
        ({"call": "create", "agent": "x"}, "needs the key 'brain'; choose from hunter"),
        ({"call": "create", "agent": "x", "brain": "../hunter"}, "this server has no brain"),
        ({"call": "save", "agent": "wolf", "name": "../outside"}, "a save's name is"),
    ],
)
def test_a_bad_call_is_named(client, call, message):
    assert message in client.ask(call)[0]["error"]


def test_learning_is_saved_by_player_and_agents_belong_to_their_connection(served, client):
    client.call("create", "learner", brain="doors", learn="outcomes", win_rate=0.95)
    assert client.call("load", "learner", name="Zoë") == {"found": False}
    for _ in range(50):
        action = client.call("decide", "learner", scene={"self": {}})["action"]
        assert client.call("finish", "learner", result=1.0 if action == "right" else -1)["difficulty"]["target"] == 0.95
    client.call("save", "learner", name="Zoë")
    other = Client(served[1])
    assert "there is no agent 'learner'" in other.call("status", "learner")["error"]
    other.call("create", "learner", brain="doors", win_rate=0.95)
    assert other.call("load", "learner", name="Zoë") == {"found": True} and (served[0] / "saves" / "Zoë.json").is_file()
    assert other.call("status", "learner") == client.call("status", "learner")
    assert other.call("status", "learner")["weights"]["ALWAYS left[self]"] < 1
    assert other.call("remove", "learner") == {} and "error" in other.call("status", "learner")
    other.close()


def test_two_brains_saved_under_one_name_both_keep_theirs_and_the_game_its_own_file(served, client):
    (served[0] / "saves").mkdir(exist_ok=True)
    (own := served[0] / "saves" / "slot1.json").write_text('{"level": 12}')
    for brain, target in (("doors", 0.2), ("hunter", 0.8)):
        client.call("create", brain, brain=brain, win_rate=target)
        client.call("finish", brain, result=1 if brain == "doors" else -1)
    before = {brain: client.call("status", brain) for brain in ("doors", "hunter")}
    for name in ("Ada", "slot1"):
        for brain in before:
            assert client.call("save", brain, name=name) == {}
        for brain, status in before.items():
            assert client.call("load", brain, name="nobody") == {"found": False} != client.call("status", brain)
            assert client.call("load", brain, name=name) == {"found": True} and client.call("status", brain) == status
    assert own.read_text() == '{"level": 12}' and (served[0] / "saves" / "Ada@hunter.json").is_file()


def test_a_sequence_can_be_saved_restored_and_broken_off(client):
    client.call("create", agent="t", brain="thief")
    first = client.call("decide", agent="t", scene=SCENE, now=0)
    assert (first["arguments"], first["bindings"]["prey1"]) == ({"force": None}, first["target"])
    snapshot = client.call("snapshot", agent="t")["snapshot"]
    client.call("create", agent="u", brain="thief")
    assert client.call("restore", agent="u", snapshot=snapshot) == {}
    assert client.call("decide", agent="u", scene=SCENE, now=1)["action"] == "run"
    status = client.call("status", agent="u")
    assert (status["memory"], status["sequence"]) == ({"n": 2}, "rob")
    client.call("interrupt", agent="u")
    assert client.call("decide", agent="u", scene=SCENE, now=2)["arguments"] == {"force": 0.5}


def test_an_agent_can_coordinate_others(client):
    client.call("create", "boss", brain="hunter")
    client.call("create", "cub", brain="cub", coordinator="boss")
    assert client.call("decide", "cub", scene=SCENE)["action"] is None
    assert client.call("coordinate", "boss", scene={"prey": SCENE["prey"]})["action"] == "bite"
    assert client.call("decide", "cub", scene=SCENE)["target"]["id"] == 7
    assert client.call("coordinate", "boss", scene=None) == {}
    assert client.call("decide", "cub", scene=SCENE)["action"] is None


def test_a_peer_that_vanishes_is_logged_and_the_others_go_on(served, client):
    log = served[0] / "log"
    for reset, message in ((False, "in the middle of a line"), (True, "connection reset by peer")):
        other = Client(served[1])
        other.call("create", brain="hunter")
        other.socket.sendall(b'{"calls": [{"ca')
        other.socket.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", reset, 0))
        other.close()
        eventually(lambda message=message: f"{message}; its agents (1) are dropped" in log.read_text())


def test_a_web_page_cannot_send_calls(served):
    page = Client(served[1])
    assert "not HTTP" in page.send(b"POST / HTTP/1.1\r")["error"]
    assert page.replies.readline() == b""
    page.close()


def test_served_agents_follow_their_files(served, client):
    client.call("create", "npc", brain="live")
    (served[0] / "live.brain").write_text("ALWAYS")
    eventually(lambda: "live.brain:1:" in (client.call("status", "npc")["bad_edit"] or ""))
    (served[0] / "live.brain").write_text("ALWAYS run")
    eventually(lambda: client.call("decide", "npc", scene={"self": {}})["action"] == "run")


def test_the_sample_requests_are_answered(served):
    game = Client(served[1])
    for line in (SAMPLES / "request-1.jsonl").read_bytes().splitlines():
        assert not any("error" in result for result in game.send(line)["results"])
    game.close()


def test_a_port_in_use_and_two_brains_of_one_name(served, cli, write):
    shutil.copy(served[0] / "hunter.brain", ".")
    assert "choose another with --port" in cli("serve", "hunter.brain", "--port", served[1], status=2).stderr
    assert "rename one" in cli("serve", "hunter.brain", write("old/Hunter.brain", HUNTER), status=2).stderr
