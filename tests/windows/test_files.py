import threading
import time
from pathlib import Path

import pytest

import cunning
from cunning.base.files.atomic import write_file


def test_a_file_is_replaced_once_its_reader_lets_go(write):
    path = write("run.json", "old")
    threading.Timer(0.5, path.open("rb").close).start()
    write_file(path, b"new")
    assert path.read_text() == "new"


@pytest.mark.parametrize("save", [Path.write_bytes, write_file], ids=["in place", "by rename"])
def test_hot_reload(write, save):
    path = write("a.brain", "ALWAYS left\r\n")
    agent = cunning.load(path, reload=True).agent()
    assert agent.decide({"self": {}}).action == "left"
    save(path, b"ALWAYS right\r\n")
    deadline = time.monotonic() + 30
    while agent.decide({"self": {}}).action != "right":
        assert time.monotonic() < deadline
        time.sleep(0.05)


def test_redirected_output_keeps_names_in_any_script(write, typed):
    write("a.brain", "ALWAYS 逃げる")
    write("scene.json", '{"self": {}}')
    typed("cunning explain a.brain scene.json > why.txt")
    assert Path("why.txt").read_text(encoding="utf-8").startswith("逃げる")
