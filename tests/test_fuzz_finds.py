"""Inputs that once ended in a traceback, or took time or memory out of all proportion."""

import json
import lzma
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from folders import SAMPLES

from cunning import CunningError
from cunning.agent.recording.file import read_replay
from cunning.base.files.csv_table import read_table
from cunning.base.files.text import TextFile
from cunning.language.formats.xml_rules import xml_as_brain_text
from cunning.papers.quake.engine.aas import WALK
from cunning.papers.quake.engine.navigation import Navigation

FLAGS = [f"f[group{number}s]" for number in range(600)]
COUNTED = "sense count\n many rising 1 3\nIF count[enemy] IS many THEN run"

FINDS = {
    "many variables": ("a.brain", "choose: a\nstate: " + " AND ".join(FLAGS), "limit of 4 variables"),
    "many in a reward": ("a.brain", f"choose: a\nreward: ({' AND '.join(FLAGS)})", "limit of 4 variables"),
    "countless states": ("a.brain", "choose: a\nstate: " + ", ".join(FLAGS), "states alone are over the limit"),
    "a number called count": ("a.brain", f"number count 2\n{COUNTED}", "hides the terms of count[enemy]"),
    "a memory called count": ("a.brain", f"memory count: many\n{COUNTED}", "hides the terms of count[enemy]"),
    "long block name": ("config.txt", "follow 1\n" + "k" * 201 + " {\n}", "limit of 200 letters"),
    "unclosed string": ("team.toml", 'a = "' + '\\"' * 50_000, "unterminated string"),
    "unclosed prologues": ("a.xml", "<?xml " * 50_000, "not valid XML"),
    "long file name": ("team.toml", f'[[member]]\nbrain = "{"a" * 300}.brain"', "cannot read the brain"),
}


@pytest.mark.parametrize(("name", "content", "told"), FINDS.values(), ids=FINDS)
def test_it_is_refused_by_name(check, name, content, told):
    assert told in check(content, name)[0][0]


def test_a_negative_upper_mark_without_a_lower_one(check):
    errors, warnings = check("sitAuto_sp_upper -1", "config.txt")
    assert not errors and "config.txt:1:1: warning: sitAuto_sp_lower is above" in warnings[0]


@pytest.mark.parametrize(("areas", "links", "told"), [(1, 3000, "5,000,000 ways"), (200, 1, "8,000 spots")])
def test_a_map_whose_chart_would_fill_the_memory(areas, links, told):
    """Each area is a long, thin strip, with links to itself."""
    lows = np.array([[0.0, area, 0.0] for area in range(areas + 1)])
    aas = SimpleNamespace(lows=lows, highs=lows + np.array([4096, 0.5, 64]), centres=lows, on_ground=np.ones(len(lows)))
    aas.links = [(area, area, WALK, lows[area], lows[area]) for area in range(1, areas + 1)] * links
    aas.area_at = lambda x, y, z: int(y)
    with pytest.raises(CunningError, match=told):
        Navigation("map", None, aas)


def test_xml_on_one_line_does_not_swell():
    text = "<Rule>IF x THEN a</Rule>" * 200
    assert len(xml_as_brain_text(TextFile(Path("a.xml"), text)).text) < len(text)


def test_a_table_for_outputs_that_read_nothing(write):
    with pytest.raises(CunningError, match="read no sense"):
        read_table(write("rows.csv", "x\n1\n"), [], [])


@pytest.mark.parametrize(("part", "value"), [(1, "(2,"), (1, "U1"), (1, "<c8"), (2, 10**30), (2, -1)])
def test_a_replay_with_a_wrong_list_of_columns(write, part, value):
    line, _, columns = lzma.decompress((SAMPLES / "replay-1" / "own-game.replay").read_bytes()).partition(b"\n")
    (head := json.loads(line))["columns"][1][part] = value
    with pytest.raises(CunningError, match="wrong type or length"):
        read_replay(write("a.replay", lzma.compress(json.dumps(head).encode() + b"\n" + columns, preset=0)))
