"""Who is who in a recording of a user's game, and where one fight ends."""

from pathlib import Path

import numpy as np
import pytest

import cunning
from cunning.agent.recording.events import decision_event
from cunning.agent.recording.file import read_fights
from cunning.agent.recording.header import Character
from cunning.agent.recording.transcript import Transcript


@pytest.fixture
def play(brain):
    """Each turn has a scene, or None, for each agent. It returns the recording and what each called its targets."""

    def play(target, turns, sides=(0, 0)):
        agents = [brain(f"classes: friend, enemy, rival, nut\nALWAYS go[{target}]").agent() for _ in sides]
        with cunning.Recorder("game.replay") as recorder:
            for agent, name, side in zip(agents, ("Ann", "Bob", "Cy"), sides, strict=False):
                recorder.watch(agent, name, side=side)
            for now, scenes in enumerate(turns):
                for agent, scene in zip(agents, scenes, strict=True):
                    if scene:
                        agent.decide(scene, now)
        (recording,) = read_fights(Path("game.replay"))
        return recording, [recording.name_of(entity) for entity in recording.decisions.rows["entity"]]

    return play


def at(x, **more):
    return {"x": x, "y": 1, **more}


def facing_each_other(group, ann, bob):
    return {"self": ann, group: [bob]}, {"self": bob, group: [ann]}


def test_an_id_is_unique_only_within_its_class(play):
    scenes = [{"self": at(me, id=me), "friend": [at(1 - me, id=1 - me)], "enemy": [at(9, id=1)]} for me in (0, 1)]
    assert play("enemy", [scenes] * 2)[1] == ["enemy 1"] * 4
    assert play("friend", [scenes] * 2)[1] == ["Bob", "Ann"] * 2


def test_both_sides_may_count_their_ids_from_zero(play):
    turns = [facing_each_other("enemy", at(turn, id=0), at(9 - turn, id=0)) for turn in range(2)]
    assert play("enemy", turns, sides=(0, 1))[1] == ["Bob", "Ann"] * 2


@pytest.mark.parametrize("group", ["rival", "nut"])
def test_an_object_with_no_id_is_the_character_that_stands_there(play, group):
    turns = [facing_each_other(group, at(turn), at(9 - turn)) for turn in range(3)]
    assert play(group, turns)[1] == ["Bob", "Ann"] * 3


def test_in_a_dense_flock_with_no_ids_each_is_recognised(brain):
    rng, boid, seen = np.random.default_rng(0), brain("ALWAYS follow[friend]"), []
    agents, places = [boid.agent() for _ in range(12)], rng.uniform(0, 3, (12, 2))
    with cunning.Recorder("game.replay") as recorder:
        for agent in agents:
            recorder.watch(agent)
        for now in range(5):
            for me, agent in enumerate(agents):
                seen += (others := [(me + step) % 12 for step in (3, 1, 7)])
                own, *friends = ({"x": places[each, 0], "y": places[each, 1]} for each in (me, *others))
                agent.decide({"self": own, "friend": friends}, now)
                places[me] += rng.uniform(-1, 1, 2) * (now < 4)
    assert read_fights(Path("game.replay"))[0].props.rows["entity"].tolist() == seen


def test_a_character_that_steps_on_an_object_with_its_id_does_not_become_it(play):
    turns = [[{"self": at(20 * me + turn, id=me), "nut": [at(24, id=1)]} for me in (0, 1)] for turn in range(7)]
    assert set(play("nut", turns)[1]) == {"nut 1"}


def test_the_dazed_are_still_there_and_the_vanished_are_gone(play):
    ann, bob, cy = ({"self": at(3 * me, id=me), "friend": [at(3, id=1)]} for me in range(3))
    recording, _ = play("friend", [(ann, bob, cy)] * 2 + [(ann, None, None)] * 5, sides=(0, 0, 0))
    assert [each.gone_from for each in recording.header.characters] == [None, None, 2]


def test_a_transcript_grows_with_its_events(brain):
    agent, transcript = brain("IF health > 0 AND x > y - 99 THEN go[nut]").agent(), Transcript(2)
    header = transcript.recording.header

    def add(name, x, health, with_looks):
        if name not in header.entities:
            transcript.add_character(Character(name=name, side=0, badge=""))
        decision = agent.decide({"self": at(x, health=health), "nut": [{"id": 7}]})
        transcript.add(decision_event(header.entities.index(name), decision, with_looks=with_looks))
        return header.scenery.bounds[2], transcript.recording.poses.rows["max_health"][-1]

    assert add("Ann", 0, 5, True) == (1, 5)
    assert add("Ann", 12, 8, False) == (13, 8)
    assert add("Bob", 6, 3, True) == (13, 3)
    assert header.entities == ["Ann", "Bob", "nut 7"] and transcript.is_full


def fights_of(brain, game, count=2):
    agents = [brain("ALWAYS wait").agent() for _ in range(count)]
    with cunning.Recorder("game.replay") as recorder:
        for side, agent in enumerate(agents):
            recorder.watch(agent, side=side % 2)
        game(*agents)
    return read_fights(Path("game.replay"))


@pytest.mark.parametrize("finishes", [True, False])
def test_a_recorder_keeps_its_fights_apart(brain, finishes):
    def game(one, other):
        for turns, outcome, players in ((2, 1, [one, other]), (4, -1, [one, other]), (3, 1, [other])):
            for now in range(turns):
                for agent in players:
                    agent.decide({"self": {"role": "archer"}}, now)
            for agent in players if finishes else ():
                agent.finish(outcome if agent is one else -outcome)

    fights = fights_of(brain, game)
    assert [fight.frames.rows["time"].tolist() for fight in fights] == [[0, 1], [0, 1, 2, 3], [0, 1, 2]]
    assert [fight.header.outcome for fight in fights] == ([1, -1, 1] if finishes else [None] * 3)
    names = [[each.name for each in fight.header.characters] for fight in fights]
    assert names == [["Blue archer", "Orange archer"]] * 2 + [["archer"]]


def test_skirmishes_in_a_world_that_goes_on_share_a_timeline(brain):
    def game(one, other):
        for now in range(6):
            one.decide({"self": {}}, now)
            other.decide({"self": {}}, now)
            if now in (1, 3):
                one.finish(1)

    (fight,) = fights_of(brain, game)
    assert [each.frame for each in fight.header.finishes] == [1, 3] and fight.header.outcome is None
