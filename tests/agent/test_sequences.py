"""What an agent carries between decisions: following a target, being interrupted, edited, saved and restored."""

import copy
import json
import math
from enum import Enum
from pathlib import Path

import pytest
from folders import PROJECT
from twins.random_brains import random_brain, random_timeline

import cunning
from cunning import CunningError

THIEF = """
memory mood: calm, afraid
memory loot 0
WHEN since(grab) < 2 SET loot = loot + 1, mood = afraid
IF gold[victim] > 0 AND gold[guard] > 5 THEN rob[victim]
OTHERWISE wait
sequence rob
  grab EVERY 20
  run FOR 5
  hide
"""


def street(*ids):
    victims = [{"id": name, "gold": 9} for name in ids]
    return {"self": {}, "victim": victims, "guard": [{"id": "poor", "gold": 1}, {"id": "rich", "gold": 7}]}


def running(brain):
    agent = brain.agent()
    assert [agent.decide(street("ann", "bob"), now).action for now in (0, 1)] == ["grab", "run"]
    return agent


def test_the_example_of_the_design_does_what_it_says(brain, shared):
    agent = brain((shared / "DESIGN.md").read_text(encoding="utf-8").split("```\n")[1]).agent()

    def decide(now, enemies=1, **own):
        enemy = {"x": 2, "y": 0, "damage": 10, "health": 8, "shielded": False}
        me = {"x": 0, "y": 0, "health": 100, "damage": 5, "reload": 1, "gold": 10} | own
        return agent.decide({"self": me, "enemy": [enemy | {"id": n} for n in range(enemies)]}, now)

    first = decide(0)
    assert (first.action, first.score) == ("hit", pytest.approx(4 / 7 * (0.1 + 0.9 * 0.5) + 0.3))
    assert [decide(now).action for now in (1, 2.4, 2.5, 3)] == ["retreat", "retreat", "circle", "circle"]
    assert decide(4, reload=0).action == "hit"
    assert decide(5, 2, health=20).action == "blink"
    bribe = decide(6, 2, health=50)
    assert (bribe.action, bribe.behavior, bribe.arguments) == ("bribe", "escape", {"amount": 5})
    assert [decide(now, 2, health=50, gold=0).action for now in (12.9, 13)] == ["run", "blink"]
    assert decide(14, 2, health=71).action == "hit"


def test_a_sequence_follows_its_target_by_id_and_keeps_its_bindings(brain):
    agent = running(brain(THIEF))
    scene = street("bob", "ann")
    scene["guard"] = [{"id": "other", "gold": 99}, {"id": "rich", "gold": 0}]
    decision = agent.decide(scene, 2)
    assert (decision.target["id"], decision.bindings) == ("ann", {"guard": scene["guard"][1]})
    assert agent.decide(scene | {"guard": []}, 3).bindings == {"guard": None}
    assert (agent.decide(street("bob"), 4).action, agent.sequence) == ("wait", None)


def test_without_ids_it_follows_the_very_object_or_else_its_place(brain):
    thief, guards = brain(THIEF), [{"gold": 7}]
    ann, bob = {"gold": 9}, {"gold": 9}
    agent = thief.agent()
    agent.decide({"self": {}, "victim": [ann, bob], "guard": guards})
    assert agent.decide({"self": {}, "victim": [bob, ann], "guard": guards}).target is ann
    assert agent.decide({"self": {}, "victim": [bob, {"gold": 9}], "guard": guards}).action == "wait"
    agent = thief.agent()
    scenes = [{"self": {}, "victim": [{"gold": 0}, {"gold": 9}], "guard": guards} for _ in range(2)]
    assert [agent.decide(scene).target is scene["victim"][1] for scene in scenes] == [True, True]
    assert agent.sequence == "rob"


def test_bindings_are_the_best_match_also_without_an_agent(brain):
    scene = street("ann")
    assert brain(THIEF).decide(scene).bindings == {"guard": scene["guard"][1]}
    assert brain("IF NOT gold[guard] > 5 THEN go[self]").decide({"self": {}}).bindings == {"guard": None}


def test_the_game_breaks_a_sequence_off_and_a_new_fight_starts_afresh(brain):
    agent = running(brain(THIEF))
    agent.interrupt()
    assert (agent.decide(street("ann"), 2).action, agent.memory) == ("wait", {"mood": "afraid", "loot": 1})
    agent.finish()
    assert agent.memory == {"mood": "calm", "loot": 0}
    assert agent.decide(street("ann"), 3).action == "grab"


def test_a_decision_that_fails_changes_nothing(brain):
    agent = running(brain(THIEF))
    before = agent.snapshot()
    with pytest.raises(CunningError, match="'gold' of victim"):
        agent.decide(street("ann") | {"victim": [{"id": "ann"}]}, 1.5)
    assert agent.snapshot() == before


@pytest.mark.parametrize(
    ("old", "new", "action", "memory"),
    [
        ("memory mood", "memory extra 4\nIF extra > 9 THEN rest\nmemory mood", "run", {"extra": 4, "mood": "afraid"}),
        ("calm, afraid", "afraid, bold, calm", "run", {"mood": "afraid"}),
        ("afraid", "scared", "run", {"mood": "calm"}),
        ("  grab", "  look\n  grab", "run", {"mood": "afraid"}),
        ("gold[guard] > 5", "gold[guard] > 6", "run", {"mood": "afraid"}),
        ("run FOR 5", "walk FOR 5", "wait", {"mood": "afraid"}),
        ("rob", "mug", "wait", {"mood": "afraid"}),
    ],
)
def test_an_edit_keeps_what_is_still_declared(brain, old, new, action, memory):
    """`wait` shows too that the cooldown of `grab` goes on."""
    agent = running(brain(THIEF))
    Path("test.brain").write_text(THIEF.replace(old, new))
    assert agent.brain.reload()
    assert agent.memory == memory | {"loot": 1}
    assert agent.decide(street("bob", "ann"), 3).action == action


def test_a_restored_agent_goes_on_as_the_first_would_have(brain):
    resumed = 0
    for seed in range(25):
        loaded, timeline = brain(random_brain(seed) + "\n"), random_timeline(seed, 12)
        first = loaded.agent(seed=seed)
        for now, scene in timeline:
            second = loaded.agent(seed=seed)
            second.restore(json.loads(json.dumps(first.snapshot(), allow_nan=False)))
            resumed += second.sequence is not None
            one, other = first.decide(scene, now), second.decide(scene, now)
            assert (one._summary(), first.snapshot()) == (other._summary(), second.snapshot())
    assert resumed > 20


def test_a_snapshot_can_move_to_a_clock_that_started_again(brain):
    agent = running(thief := brain(THIEF))
    later = thief.agent()
    later.restore(agent.snapshot(), now=100)
    assert [later.decide(street("ann"), now).action for now in (104.9, 105, 118.9, 119)] == [
        "run",
        "hide",
        "wait",
        "grab",
    ]


def test_ids_and_numbers_that_json_cannot_hold_survive(brain):
    kind = Enum("Kind", "ANN BOB")
    thief = brain(THIEF + "memory far 0\nALWAYS SET far = 1 / 0")
    agent, later = thief.agent(), thief.agent()
    agent.decide(street(kind.ANN, (1, 2)))
    later.restore(json.loads(json.dumps(agent.snapshot(), allow_nan=False)))
    assert later.memory["far"] == math.inf
    assert later.decide(street((1, 2), kind.ANN)).target["id"] is kind.ANN


def test_a_bad_snapshot_is_named_and_changes_nothing(brain, write):
    agent = running(brain(THIEF))
    good = agent.snapshot()
    broken = copy.deepcopy(good)
    broken["memory"]["sequence"]["step"] = "two"
    others = cunning.load(write("other.brain", "ALWAYS rest")).agent().snapshot()
    for snapshot, message in [
        (broken, "no agent's snapshot: step"),
        (good | {"format": 9}, "newer"),
        (others, "other"),
    ]:
        with pytest.raises(CunningError, match=message):
            agent.restore(snapshot)
    assert agent.snapshot() == good


def test_the_sample_snapshot_opens():
    folder = PROJECT / "tests/samples/snapshot-1"
    agent = cunning.load(folder / "thief.brain").agent()
    agent.restore(json.loads((folder / "thief.json").read_text(encoding="utf-8")))
    decision = agent.decide(street("bob", "ann"), 2)
    assert (decision.action, decision.target["id"], decision.bindings["guard"]["id"]) == ("run", "ann", "rich")
    assert agent.memory == {"mood": "afraid", "loot": 1}


def test_an_urgent_rule_starts_a_sequence_again_unless_it_started_it(brain):
    agent = brain("IF hit THEN combo URGENT\nALWAYS combo WITH 0.5\nsequence combo\n  one\n  two\n  three").agent()
    actions = [agent.decide({"self": {"hit": hit}}).action for hit in (False, False, True, True, True)]
    assert actions == ["one", "two", "one", "two", "three"]


def test_a_binding_that_comes_back_is_known_by_its_id(brain):
    agent = running(brain(THIEF))
    agent.decide(street("ann") | {"guard": []}, 2)
    assert agent.decide(street("ann"), 3).bindings["guard"]["id"] == "rich"


@pytest.mark.parametrize("steps", ["sequence s\n  b\n  a FOR hull", "behavior s\n  b EVERY 9\n  a IF hull > 1"])
def test_an_edit_whose_missing_sense_is_read_only_later_in_a_fight_falls_back(brain, steps):
    agent, scene = brain(f"ALWAYS s\n{steps}").agent(), {"self": {"hull": 5}}
    agent.decide(scene)
    Path("test.brain").write_text(f"ALWAYS s\n{steps}".replace("hull", "hul"))
    assert agent.brain.reload()
    assert [agent.decide(scene).action for _ in range(2)] == ["a", "a"]
    assert "'hul'" in str(agent.brain.error)


def test_a_step_goes_on_when_only_its_arguments_are_edited(brain):
    agent = running(brain(THIEF.replace("run FOR", "run(pace = loot) FOR")))
    Path("test.brain").write_text(THIEF.replace("run FOR", "run(pace = 3 * loot) FOR"))
    assert agent.brain.reload()
    assert agent.decide(street("ann"), 3).arguments == {"pace": 3}


def test_a_memory_stays_within_its_range(brain):
    agent = brain("memory m -1\nsense m 0..7\nALWAYS SET m = m + 5\nALWAYS wait").agent()
    assert [agent.memory["m"], *(agent.decide({"self": {}}) and agent.memory["m"] for _ in range(2))] == [0, 5, 7]
