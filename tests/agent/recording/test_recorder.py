import io
import json
import lzma
import random
from pathlib import Path

import numpy as np
import pytest
from folders import EXAMPLES, SAMPLES

import cunning
from cunning.agent.recording.file import read_replay, replay_bytes
from cunning.agent.recording.logs import combat_log
from cunning.agent.recording.recorded_decision import RecordedDecisions
from cunning.agent.recording.rewards import reward_log
from cunning.agent.recording.tables import COLUMNS, ENTITY
from cunning.agent.recording.why_not import actions_of, why_not
from cunning.base.errors import CunningError
from cunning.mind.tables import NONE


def hunt(agent, steps=30):
    rng, decisions = random.Random(1), []
    for _ in range(steps):
        scene = json.loads((EXAMPLES / "pasture.scene.json").read_text())
        for entity in (scene["self"], *scene["prey"]):
            entity |= {"health": rng.uniform(0, 100), "distance": rng.uniform(0, 30)}
        decisions.append(agent.decide(scene))
    return decisions


@pytest.fixture
def wolf():
    return cunning.load(EXAMPLES / "wolf.brain")


@pytest.fixture
def recorded(wolf):
    with cunning.Recorder("wolf.replay") as recorder:
        recorder.watch(agent := wolf.agent())
        return hunt(agent)


def test_a_recording_changes_no_decision_and_explains_each(wolf, recorded):
    assert [(d.action, d.target) for d in recorded] == [(d.action, d.target) for d in hunt(wolf.agent())]
    replayed = RecordedDecisions(read_replay(Path("wolf.replay")))
    for frame, decision in enumerate(recorded):
        explained = replayed.at(0, frame)
        (chosen,) = (outcome for outcome in explained.rule_outcomes if outcome.verdict == "chosen")
        assert (str(explained.action), chosen.best.score) == (decision.action, decision.score)
    assert why_not(explained, "snarl").headline == "snarl cannot be used now: out of breath."


def test_it_keeps_the_latest_decisions_and_saves_when_the_game_fails(wolf):
    with pytest.raises(ZeroDivisionError), cunning.Recorder("wolf.replay", decisions=5) as recorder:
        recorder.watch(agent := wolf.agent())
        agent.decide(1 / len(hunt(agent)[:0]))
    assert read_replay(Path("wolf.replay")).frames.rows["time"].tolist() == [25, 26, 27, 28, 29]


def test_a_match_in_a_user_s_game_saves_its_losses(cli):
    game = EXAMPLES / "squirrels"
    teams = (game / "novice.brain", game / "squirrel.brain")
    cli("match", *teams, "--world", f"{game / 'game.py'}:fight", "--fights", 3, "--jobs", 1, "--replays", "losses")
    recording = read_replay(next(Path("losses").iterdir()))
    assert (recording.header.outcome, recording.header.teams[0]) == (-1, "squirrels/novice.brain")
    assert RecordedDecisions(recording).at(1, 10).snapshot.name == "squirrel.brain"


def test_a_damaged_replay_gets_a_message_and_nothing_worse(recorded, write):
    whole, rng, refused = lzma.decompress(Path("wolf.replay").read_bytes()), random.Random(0), 0
    for _ in range(150):
        damaged = bytearray(whole)
        for _ in range(6):
            damaged[rng.randrange(whole.index(b'"columns"') if rng.random() < 0.9 else 0, len(whole))] = rng.choice(
                b"\0\x01\x7f\xff19"
            )
        try:
            recording = read_replay(write("bad.replay", lzma.compress(damaged, preset=0)))
            replayed = RecordedDecisions(recording)
            list(combat_log(recording, 0, recording.last_frame)), list(reward_log(recording, replayed, 0, 29))
            for explained in filter(None, (replayed.at(0, frame) for frame in range(0, recording.last_frame, 4))):
                why_not(explained, actions_of(explained)[0])
        except CunningError as error:
            assert "damaged" in str(error)
            refused += 1
    assert 0 < refused < 150


def test_a_replay_from_a_later_release_says_so(recorded, write):
    later = lzma.decompress(Path("wolf.replay").read_bytes()).replace(b'"format": 2', b'"format": 3', 1)
    with pytest.raises(CunningError, match="format 3"):
        read_replay(write("later.replay", lzma.compress(later)))


def stored_in(replay):
    """Each key of its header, and each column."""
    head, _, rest = lzma.decompress(replay).partition(b"\n")
    stored, stream = json.loads(head), io.BytesIO(rest)
    del stored["format"]
    for name, kind, count in stored.pop("columns"):
        stored[name] = kind, stream.read(count * np.dtype(kind).itemsize)
    return stored


@pytest.mark.parametrize("name", ["arena", "shooter", "own-game"])
def test_a_sample_replay_is_written_back_with_the_same_names_and_values(name):
    path = SAMPLES / "replay-1" / f"{name}.replay"
    assert stored_in(path.read_bytes()).items() <= stored_in(replay_bytes(read_replay(path))).items()


def test_a_new_column_is_blank_in_older_replays_and_is_saved_in_new_ones(monkeypatch, write):
    monkeypatch.setitem(COLUMNS, "poses", COLUMNS["poses"] | {"speed": "<f4", "threat": ENTITY})
    recording = read_replay(SAMPLES / "replay-1" / "arena.replay")
    assert set(recording.poses.rows[["speed", "threat"]].tolist()) == {(0, NONE)}
    recording.poses.rows["speed"] = 7
    assert set(read_replay(write("new.replay", replay_bytes(recording))).poses.rows["speed"]) == {7}
