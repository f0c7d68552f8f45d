"""An environment's own frames in a recorded fight."""

import os
import random
from dataclasses import replace
from functools import partial

import gymnasium
import numpy as np
import pettingzoo
import pytest

import cunning
from cunning.agent.team import NOBODY, team_of_one
from cunning.base.errors import Problems
from cunning.worlds.own_game.fight import FightRequest, FightRunner


class Dice(gymnasium.Env):
    """Its rewards come from the global generator, and it does what it is told to as it renders."""

    observation_space, action_space = gymnasium.spaces.Box(0, 9, (1,)), gymnasium.spaces.Discrete(1)

    def __init__(self, on_render, render_mode=None):
        self.metadata = {"render_modes": ["rgb_array"], "render_fps": 20}
        self.on_render, self.render_mode = on_render, render_mode

    def reset(self, seed=None):
        self.steps = 0
        return np.zeros(1), {}

    def step(self, action):
        self.steps += 1
        return np.full(1, self.steps), random.random(), self.steps >= 5, False, {}

    def render(self):
        self.on_render(self)
        return np.full((8, 8, 3), 40 * self.steps, np.uint8)


@pytest.fixture
def play(write):
    """Returns the recording, having checked that the fight ends as it does unrecorded."""

    def play(fight, text="ALWAYS roll", two_sides=False, **options):
        team = team_of_one(write("a.brain", text), Problems())
        runner, request = FightRunner(fight, team, team if two_sides else NOBODY, 1.0), FightRequest(3, 3, 3, **options)
        plain, recorded = runner.play(request), runner.play(replace(request, recorded=True))
        assert recorded.result.measures == plain.result.measures == recorded.recording.header.measures
        assert runner.play(request).result.measures == plain.result.measures
        return recorded.recording

    return play


def dice(on_render):
    return cunning.make_fight(partial(Dice, on_render), ["steps"], ["roll"])


def test_only_a_recorded_fight_is_rendered_and_its_renderer_changes_nothing(play, monkeypatch):
    monkeypatch.delenv("SDL_VIDEODRIVER", raising=False)
    drivers = []
    recording = play(dice(lambda env: drivers.append(os.environ["SDL_VIDEODRIVER"]) or random.random()))
    assert drivers == ["dummy"] * 6 and "SDL_VIDEODRIVER" not in os.environ
    assert recording.frames.rows["image"].tolist() == [1, 2, 3, 4, 5, 6] and not recording.header.remark
    assert recording.frames.rows["first_score"][-1] == pytest.approx(recording.header.measures["score"])


@pytest.mark.parametrize(
    ("on_render", "remark"),
    [
        (lambda env: __import__("no_such_renderer"), "needs the module 'no_such_renderer'"),
        (lambda env: setattr(env, "steps", env.steps + 1), "plays differently when it renders"),
    ],
)
def test_without_true_frames_there_is_a_remark(play, on_render, remark):
    recording = play(dice(on_render))
    assert remark in recording.header.remark and not recording.frames.rows["image"][1:].any()


def test_rendering_stops_when_its_time_is_up(play):
    rendered = []
    recording = play(dice(rendered.append), render_seconds=1e-9)
    assert len(rendered) == 1 and "too slow" in recording.header.remark


def test_lunar_lander_has_a_frame_for_each_step(play):
    senses = ["x", "y", "vx", "vy", "angle", "spin", "left_leg", "right_leg"]
    maker = partial(gymnasium.make, "LunarLander-v3", max_episode_steps=12)
    recording = play(cunning.make_fight(maker, senses, ["coast", "left", "thrust", "right"]), "ALWAYS thrust")
    assert len(set(recording.frames.rows["image"].tolist()) - {0}) == 13 and not recording.header.remark


def test_a_board_game_has_a_frame_for_each_move(play):
    def to_scene(observation, legal):
        return {"self": {}, "square": [{"id": square} for square in legal]}

    maker = partial(pettingzoo.make, "aec", "classic/tictactoe-v3", screen_height=60)
    recording = play(cunning.make_fight(maker, to_scene, lambda d: d.target["id"]), "ALWAYS mark[square]", True)
    frames = recording.decisions.rows["frame"]
    assert len(set(recording.frames.rows["image"][frames].tolist()) - {0}) == len(frames) == 7
    assert [each.name for each in recording.header.characters] == ["player_1", "player_2"]
