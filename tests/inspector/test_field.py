"""The picture, the table, the plots and the timeline, without a browser."""

import json
import math
from itertools import pairwise
from pathlib import Path

import numpy as np
import pytest
from folders import SAMPLES

import cunning
from cunning.agent.recording.decision_index import Result
from cunning.agent.recording.file import read_fights, read_replay
from cunning.base.errors import CunningError
from cunning.inspector.decisions.series import Plotted, Series
from cunning.inspector.field.game_layers import for_canvas, layers_at
from cunning.inspector.field.picture import picture_of
from cunning.inspector.field.scene_table import scene_table
from cunning.inspector.field.timeline import Event, Timeline, grouped
from cunning.inspector.sources.source import Source
from cunning.inspector.widgets.line_chart import line
from cunning.inspector.widgets.markup import h

HUNTER = """
classes: friend, enemy, bush
memory turns = 0
define danger[enemy] = health[enemy] * 2
WHEN health > 0 SET turns = turns + 1
IF danger[enemy] > 0 THEN attack[enemy]
OTHERWISE wait
"""


@pytest.fixture
def source(brain):
    """Ann sees the enemies 0 and 1, and Bob sees 1 and 2. He is dazed from turn 3, and she falls in turn 5."""
    ann, bob = (brain(HUNTER).agent() for _ in range(2))
    with cunning.Recorder("game.replay") as recorder:
        recorder.watch(ann, "Ann")
        recorder.watch(bob, "Bob")
        for now in range(6):
            enemies = [{"id": n, "x": 9, "y": 3 * n, "health": 5 - now, "facing": 0, "target": 1} for n in range(3)]
            one, other = {"id": 0, "x": 0, "y": 0, "health": 5 - now}, {"id": 1, "x": now, "y": 5, "health": 5}
            bushes = [{"x": 4, "y": 4}, {"x": 7, "y": 1}]
            ann.decide({"self": one, "friend": [other], "enemy": enemies[now == 2 : 2], "bush": bushes}, now)
            if now < 3:
                bob.decide({"self": other, "enemy": enemies[1:], "bush": bushes[::-1]}, now)
        ann.finish({"outcome": -1, "margin": -3})
    source = Source()
    source.show(read_replay(Path("game.replay")))
    return source


def picture(source, frame, character=0):
    source.seek(frame)
    source.playback.select(character)
    return picture_of(source.playback)


def text_of(node):
    return node if isinstance(node, str) else " ".join(map(text_of, node[2]))


def test_what_all_see_is_one_picture_in_which_the_selected_one_s_sight_stands_out(source):
    for character, unseen in ((0, "enemy 2"), (1, "enemy 0")):
        objects = picture(source, 1, character)["objects"]
        assert sorted(each["group"] for each in objects) == ["bush"] * 2 + ["enemy"] * 3
        assert [each["name"] for each in objects if not each["is_seen"]] == [unseen]
    enemy = next(each for each in objects if each["name"] == "enemy 1")
    assert [enemy[key] for key in ("health", "max_health", "colour", "target")] == [4, 5, 2, 1]
    assert enemy["facing"] == pytest.approx(math.tau)


def test_each_character_aims_at_the_object_as_it_saw_it(brain):
    agents = [brain("ALWAYS move[spot]").agent() for _ in range(2)]
    with cunning.Recorder("spots.replay") as recorder:
        for x, agent in enumerate(agents):
            recorder.watch(agent)
            agent.decide({"self": {"x": 9 * x, "y": 0}, "spot": [{"id": 0, "x": 9 * x + 1, "y": 0}]}, now=0)
    source = Source()
    source.show(read_replay(Path("spots.replay")))
    shown = picture(source, 0, character=1)
    assert [pose["aim"]["x"] for pose in shown["poses"]] == [1, 10] and [each["x"] for each in shown["objects"]] == [10]


def test_a_dazed_character_is_where_it_was_seen_and_what_it_saw_is_dropped(source):
    shown = picture(source, 4)
    assert [(pose["x"], pose["is_down"]) for pose in shown["poses"]] == [(0, False), (4, False)]
    assert "enemy 2" not in [each["name"] for each in shown["objects"]]
    assert picture(source, 5)["poses"][0]["is_down"]


def test_the_table_has_senses_derived_senses_and_memories(source):
    source.seek(1)
    text = text_of(h("div", scene_table(source.playback.decision)))
    assert "health 4 turns 2 x 0 y 0" in text and "enemy health danger enemy 0 target 4 8 enemy 1 4 8" in text


def test_a_series_has_each_value_and_a_gap_where_its_object_was_not_seen(source):
    plotted = [Plotted(None, "health", ""), Plotted(None, "turns", ""), Plotted("enemy 0", "danger", "")]
    series = Series(source.playback, plotted)
    series.work(0)
    assert series.share == 0
    series.work(math.inf)
    frames, values = series.points()
    assert frames.tolist() == list(range(6)) and series.share == 1
    np.testing.assert_equal(values.T, [[5, 4, 3, 2, 1, 0], [1, 2, 3, 4, 5, 5], [10, 8, np.nan, 4, 2, 0]])


def test_a_long_line_keeps_a_spike():
    values = np.zeros(50_000)
    values[12_345] = 1
    path = line(np.linspace(0, 1, len(values)), values, 0, 1, "value")[1]["d"]
    assert path.count(" 0L") == 1 and len(path) < 10_000


def test_the_timeline_has_the_fall_and_the_result(source):
    marks = json.dumps(h("div", Timeline().render(source, source.playback, 600)), ensure_ascii=False)
    assert "0:05.0 Ann falls\\n0:05.0 Lost, margin -3" in marks and "Bob" not in marks


def test_marks_never_overlap_and_none_is_lost():
    frames = np.sort(np.random.default_rng(0).integers(0, 1_000, 300)).tolist()
    groups, lefts = grouped([Event(frame, "†", "") for frame in frames], lambda frame: frame * 0.3)
    assert [event.position for group in groups for event in group] == frames
    assert len(groups) > 5 and all(right - left >= 14 for left, right in pairwise(lefts))


@pytest.mark.parametrize(
    ("name", "data"),
    [
        ("image", b'<svg xmlns="http://www.w3.org/2000/svg"><script>alert(1)</script></svg>'),
        ("shapes", b'[["circle", [0, 0, 1], "url(x)", true]]'),
        ("shapes", b'[["eval", [0, 0], "a", "1"]]'),
        ("shapes", b"\xff["),
    ],
)
def test_a_layer_that_is_no_jpeg_or_list_of_shapes_is_refused(name, data):
    with pytest.raises(CunningError, match="damaged"):
        for_canvas(name, data)


@pytest.mark.parametrize("path", sorted(SAMPLES.glob("replay-*/*.replay")), ids=lambda path: "/".join(path.parts[-2:]))
def test_every_sample_replay_can_be_shown(path):
    source = Source()
    for fight in read_fights(path):
        source.show(fight)
        shown, layers = picture(source, 2), layers_at(fight, 2)
        assert len(shown["poses"]) == (len(fight.header.characters) if not fight.poses.rows["is_nowhere"].any() else 0)
        drawn = {name for name, data in layers.items() if for_canvas(name, data)}
        assert drawn == {"frames": {"image"}, "squirrels": {"shapes"}}.get(path.stem, set())


def test_an_action_that_began_in_a_replay_of_format_1_is_told_from_one_that_waited():
    results = read_replay(SAMPLES / "replay-1" / "arena.replay").decisions.rows["result"]
    assert {Result.BEGUN, Result.WAITING} <= set(results.tolist())
