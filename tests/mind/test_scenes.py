import enum
import pickle
import threading
from dataclasses import dataclass
from types import SimpleNamespace

import numpy as np
import pytest

from cunning import CunningError

GUARD = """
sense Health
  low falling 20 50
sense role: healer, melee
IF role[enemy] IS healer THEN Control[enemy]
IF Health[enemy] IS low THEN hit[enemy] WITH 0.5
behavior Control
  Stun IF NOT stunned[target] AND energy >= 30
"""
HEALER = {"health": 30, "role": "healer", "stunned": False}


def test_the_games_own_objects_in_any_letter_case(brain):
    Role = enum.Enum("Role", "HEALER MELEE")

    @dataclass(slots=True)
    class Monster:
        role: Role
        STUNNED: bool

        @property
        def health(self):
            return np.float32(30)

    monsters = (Monster(Role.MELEE, False), Monster(Role.HEALER, np.False_))
    decision = brain(GUARD).decide({"SELF": SimpleNamespace(Energy=50), "Enemy": monsters})
    assert (decision.action, decision.behavior) == ("Stun", "Control")
    assert decision.target is monsters[1]


def test_a_precondition_reads_only_as_far_as_it_needs(brain):
    assert brain(GUARD).decide({"self": {}, "enemy": [HEALER | {"stunned": True}]}).action == "hit"
    with pytest.raises(CunningError, match="'energy' of self is missing"):
        brain(GUARD).decide({"self": {}, "enemy": [HEALER]})


@pytest.mark.parametrize(
    ("me", "target", "told"),
    [
        ({"unusable": {"STUN": "on cooldown"}}, {}, "not Stun: unusable: on cooldown"),
        ({}, {"immune": {"stun": "a golem"}}, "not Stun: the target is immune: a golem"),
        ({"energy": 10}, {}, "not Stun: needs energy[self] >= 30, but energy is 10"),
    ],
)
def test_a_blocked_action_is_explained(brain, me, target, told):
    decision = brain(GUARD).decide({"self": {"energy": 50} | me, "enemy": [HEALER | target]})
    assert decision.action == "hit"
    assert told in decision.explain()


def test_unusable_counts_on_the_decider_and_immune_on_the_target(brain):
    scene = {"self": {"energy": 50, "immune": {"stun": "x"}}, "enemy": [HEALER | {"unusable": {"stun": "x"}}]}
    assert brain(GUARD).decide(scene).action == "Stun"


def test_an_explanation_is_of_the_scene_as_it_was(brain):
    guard, enemy = brain(GUARD), dict(HEALER)
    decision = guard.decide({"self": {"energy": 50}, "enemy": [enemy]})
    enemy["role"] = "melee"
    guard.decide({"self": {}})
    assert decision.explain().startswith("Stun on enemy[0]")
    assert "role is healer" in decision.explain()


@pytest.mark.parametrize(
    ("scene", "told"),
    [
        ({}, "no 'self'"),
        (None, "no 'self'"),
        ({"self": [{}]}, "'self' must be one object"),
        ({"self": {}, "enemy": HEALER}, "'enemy' must be a list"),
        (
            {"self": {}, "enemy": [HEALER | {"role": "heeler", "id": "orc"}]},
            r"enemy\[0\] \(id orc\).*did you mean 'healer'",
        ),
        ({"self": {}, "enemy": [{"helth": 1, "role": "melee"}]}, "the object has 'helth', which may be meant"),
        ({"self": {}, "enemy": [HEALER | {"stunned": "no"}]}, "must be true or false"),
        ({"self": {"unusable": ["stun"]}}, "must map actions to reasons"),
        ({"self": {}, "enemy": [{}, None]}, r"(?s)Health' of enemy\[0\].*role' of enemy\[1\]"),
        ({"self": {}, "enemy": [HEALER] * 1001}, "limit of 1,000 objects"),
    ],
)
def test_a_bad_scene(brain, scene, told):
    with pytest.raises(CunningError, match=told):
        brain(GUARD).decide(scene)


def test_too_many_bindings_are_refused_by_name(brain):
    crowd = brain("IF a[enemy] AND a[enemy1] AND a[enemy2] THEN hit[enemy]")
    assert crowd.decide({"self": {}, "enemy": [{"a": True}] * 215}).action == "hit"
    with pytest.raises(CunningError, match="limit of 10 million"):
        crowd.decide({"self": {}, "enemy": [{"a": True}] * 216})


def test_the_largest_brain_with_every_candidate_blocked(brain):
    largest = brain("".join(f"IF hp[enemy] > {n} THEN hit[enemy]\n" for n in range(5000)))
    decision = largest.decide({"self": {"unusable": {"hit": "tired"}}, "enemy": [{"hp": 1e9}] * 200})
    assert "every candidate is blocked" in decision.explain()
    assert "999,960 more" in decision.explain()


def test_arguments_reach_the_decision_and_can_be_blocked_one_by_one(brain):
    healer = brain('ALWAYS mend\nbehavior mend\n heal(level 7, school holy)\n heal(level 2.5, say "ok then")')
    assert healer.decide({"self": {}}).arguments == {"level": 7, "school": "holy"}
    cheaper = healer.decide({"self": {"unusable": {"heal(level 7, school holy)": "no mana"}}})
    assert (cheaper.action, cheaper.arguments) == ("heal", {"level": 2.5, "say": "ok then"})
    assert healer.decide({"self": {"unusable": {"heal": "silenced"}}}).action is None


def test_a_fallback_comes_after_even_the_weakest_rule(brain):
    idler = brain("contribution 1\nOTHERWISE wander\nIF alert THEN look WITH 0")
    assert [idler.decide({"self": {"alert": alert}}).action for alert in (True, False)] == ["look", "wander"]


def test_threads_share_a_brain_and_a_copy_decides_alike(brain):
    guard, wrong = pickle.loads(pickle.dumps(brain(GUARD))), []

    def decide_often(position):
        enemies = [HEALER | {"role": "healer" if index == position else "melee"} for index in range(20)]
        for _ in range(300):
            if guard.decide({"self": {"energy": 50}, "enemy": enemies}).target is not enemies[position]:
                wrong.append(position)

    threads = [threading.Thread(target=decide_often, args=(position,)) for position in range(4)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert not wrong


@pytest.mark.parametrize(
    ("enemy", "counts", "told"),
    [
        ({"health": [[1], [np.nan]], "role": [[1], [1]]}, {}, r"character 1 .*'Health' of enemy\[0\] is NaN"),
        ({"health": [[1], [1]]}, {}, r"'role' of enemy\[0\] is missing"),
        ({"health": [1, 2]}, {}, r"must be \(characters, objects\)"),
        ({"health": [[1], [1, 2]]}, {}, "differ in length"),
        ({"health": [[1]] * 3}, {}, "lengths are 2 and 3"),
        ({"health": np.ma.array([[1], [1]], mask=[0, 1]), "role": [[1], [1]]}, {}, r"character 1 .*'Health'"),
        ({"health": [[1], [1]]}, [1, 1], "counts must map"),
        ({"health": [[1], [1]]}, {"enemy": [1]}, "each of the counts"),
        ({"health": [[1], [1]]}, {"enemy": [1, 2]}, "whole numbers from 0 to 1"),
    ],
)
def test_a_bad_batch(brain, enemy, counts, told):
    with pytest.raises(CunningError, match=told):
        brain(GUARD).decide_batch({"self": {"energy": [1, 2]}, "enemy": enemy}, counts)


def test_the_deepest_nesting_decides_and_is_explained(brain, check):
    condition = "a"
    for _ in range(64):
        condition = f"b OR a AND NOT ({condition})"
    text = f"IF {condition} THEN act\nbehavior act\n hit IF {condition}"
    assert brain(text).decide({"self": {"a": True, "b": False}}).explain().startswith("hit on self")
    assert check(text) == ([], [])


def test_false_or_none_is_no_reason(brain):
    waiter = brain("ALWAYS wait")
    actions = [waiter.decide({"self": {"unusable": {"wait": reason}}}).action for reason in (False, None, True, "")]
    assert actions == ["wait", "wait", None, None]


def test_declared_classes_and_actions_hold_for_scenes_too(brain):
    strict = brain("classes: enemy\nactions: hit\nALWAYS hit[enemy]")
    with pytest.raises(CunningError, match="unknown class 'enemies'; did you mean 'enemy'"):
        strict.decide({"self": {}, "enemies": [{}]})
    with pytest.raises(CunningError, match="unknown action 'hitt' in 'unusable' of self; did you mean 'hit'"):
        strict.decide({"self": {"unusable": {"hitt": "tired"}}})
    with pytest.raises(CunningError, match="unknown class 'enemies'"):
        strict.decide_batch({"self": {"hp": [1]}}, {"enemies": [1]})


def test_a_bug_in_a_property_is_not_hidden(brain):
    class Hero:
        @property
        def alive(self):
            return self.hp > 0

    with pytest.raises(CunningError, match=r"'alive' of self cannot be read: .*no attribute 'hp'"):
        brain("IF alive THEN act").decide({"self": Hero()})


def test_no_is_explained_as_it_was_written(brain):
    decision = brain("IF NO enemy (near[enemy]) THEN rest").decide({"self": {}, "enemy": [{"near": True}]})
    assert "self: NO enemy (near[enemy]) is 0" in decision.explain()


def test_in_a_large_batch_a_missing_sense_is_an_error_only_where_it_is_read(brain):
    guard = brain("IF hp[enemy] < 50 THEN fight[enemy]\nbehavior fight\n hit IF reach[target] < 3\n wait")
    hp, reach = np.full((300, 2), 80.0), np.full((300, 2), np.nan)
    hp[1::2, 1], reach[1::2, 1], hp[7, 1] = 10, 2, np.nan  # the eighth sees only one enemy
    scenes, counts = {"enemy": {"hp": hp, "reach": reach}}, {"enemy": np.where(np.arange(300) == 7, 1, 2)}
    assert list(guard.decide_batch(scenes, counts).action[5:10]) == ["hit", None, None, None, "hit"]
    reach[291, 1] = np.nan
    with pytest.raises(CunningError, match=r"character 291 of the batch: the sense 'reach' of enemy\[1\]"):
        guard.decide_batch(scenes, counts)


def test_a_batch_of_several_parts_ends_as_it_begins(brain, monkeypatch):
    monkeypatch.setattr("cunning.mind.batch.input._MAX_CHUNK_CELLS", 5000)
    kinds = np.resize(["Orc", "elf", "ORC ", "elf", "elf"], (1001, 1))
    decisions = brain("sense kind: orc, elf\nIF kind[foe] IS orc THEN hit[foe]").decide_batch({"foe": {"kind": kinds}})
    assert list(decisions.action) == [None if kind == "elf" else "hit" for (kind,) in kinds]
