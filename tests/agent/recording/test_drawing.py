"""What a game draws, and how it reaches a replay."""

import io
import json
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import cunning
from cunning import draw
from cunning.agent.drawing import canvas as canvas_module
from cunning.agent.drawing.draw import draw_commands
from cunning.agent.recording.file import read_replay
from cunning.base.errors import CunningError

HERE = {"self": {"x": 1, "y": 2}}


@pytest.fixture
def record(brain):
    def record(game, **options):
        agent = brain("ALWAYS wait").agent()
        with cunning.Recorder("game.replay", **options) as recorder:
            recorder.watch(agent)
            game(agent)
        return read_replay(Path("game.replay"))

    return record


def layers(recording, name):
    return [recording.header.layers[at] for at in recording.frames.rows[name]]


def shapes(recording, name="shapes"):
    return [json.loads(each or "[]") for each in layers(recording, name)]


def test_a_decision_has_what_was_drawn_before_it_and_the_end_has_the_rest(record):
    def game(agent):
        draw.background("green", (0, 0, 8, 6), y_down=True)
        draw.rectangle(0, 0, 2, 1, (255, 0, 0), keep=True)
        for tick in range(6):  # it draws three times as often as it decides
            draw.clear()
            draw.circle(tick, np.float32(0.5), 1, "a", fill=False)
            draw.score(tick, 1, "goals")
            if tick % 3 == 0:
                agent.decide(HERE)
        agent.finish({"outcome": 1, "goals": 5})

    recording = record(game)
    header = recording.header
    assert shapes(recording) == [[["circle", [tick, 0.5, 1], "a", False]] for tick in (0, 3, 5)]
    assert shapes(recording, "kept_shapes") == [[["polygon", [0, 0, 2, 0, 2, 1, 0, 1], "#ff0000", True]]] * 3
    assert recording.frames.rows["first_score"].tolist() == [0, 3, 5]
    assert (header.score_name, header.scores, header.outcome, header.measures) == ("goals", 2, 1, {"goals": 5})
    assert (header.scenery.bounds, header.scenery.color, header.scenery.y_down) == ((0, 0, 8, 6), "#008000", True)


def test_the_background_outlasts_the_decisions_that_are_dropped(record):
    draw.background("navy", (0, 0, 9, 9))
    draw.text(1, 1, "camp", keep=True)
    recording = record(lambda agent: [agent.decide(HERE) for _ in range(9)], decisions=2)
    assert recording.header.scenery.bounds == (0, 0, 9, 9)
    assert [each[0][-1] for each in shapes(recording, "kept_shapes")] == ["camp", "camp"]


def test_nothing_is_drawn_or_even_read_while_nobody_records(record, monkeypatch, caplog):
    draw.circle(0, 0, 1)
    draw.frame("no image")
    assert not caplog.text
    assert shapes(record(lambda agent: agent.decide(HERE))) == [[]]


@pytest.mark.parametrize(
    ("mistake", "cause"),
    [
        (lambda: draw.circle(0, float("nan"), 1), "nan is not a finite number"),
        (lambda: draw.circle(0, 0, 1, "gren"), "did you mean 'green'"),
        (lambda: draw.line(0, 0, 1, 1, '"]]<script>'), "is no colour"),
        (lambda: draw.line(0, 0), "missing 2 required"),
        (lambda: draw.polygon([(0, 0, 0), (1, 1, 1)]), "each a pair"),
        (lambda: draw.frame(np.zeros((4, 4, 3))), "float64"),
        (lambda: draw.background("red", (5, 5, 0, 0)), "least x and y"),
    ],
)
def test_a_mistake_is_told_with_its_line_and_the_game_goes_on(record, mistake, cause):
    remark = record(lambda agent: (mistake(), agent.decide(HERE))).header.remark
    assert remark.startswith(f"test_drawing.py:{mistake.__code__.co_firstlineno}: draw.") and cause in remark


def test_frames_are_copied_and_shrunk_and_the_oldest_give_way(record, monkeypatch):
    monkeypatch.setattr(canvas_module, "MAX_BYTES", 10_000)
    screen = np.zeros((20, 1920, 3), np.uint8)

    def game(agent):
        for shade in range(0, 250, 10):
            screen[:] = shade
            draw.frame(screen)
            screen[:] = 255
            agent.decide({"self": {}})

    images = layers(record(game), "image")
    last = Image.open(io.BytesIO(images[-1]))
    assert last.size == (960, 10) and last.getpixel((5, 5)) == pytest.approx((240,) * 3, abs=2)
    assert not images[0] and sum(map(len, images)) <= 10_000


def test_a_game_in_another_language_sends_lists(record):
    commands = [["circle", 0, 0, 5], ["clear"], ["polygon", [[0, 0], [1, 1]], "b", {"fill": False}]]
    recording = record(lambda agent: (draw_commands(commands), agent.decide(HERE)))
    assert shapes(recording) == [[["polygon", [0, 0, 1, 1], "b", False]]]
    for wrong in ([["__init__"]], [[]], "circle", [[["circle"]]]):
        with pytest.raises(CunningError, match="command"):
            draw_commands(wrong)
