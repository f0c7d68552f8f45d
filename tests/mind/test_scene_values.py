"""A scene is read as it was meant, or refused, and alike by `decide` and a batch."""

import enum
import json
import re
from decimal import Decimal
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import cunning
from cunning import CunningError

WOLF = """
sense kind: sheep, shepherd
IF kind[prey] IS sheep AND health[prey] < 50 THEN hunt[prey] WITH 0.8
IF kind[prey] IS shepherd AND hungry THEN snarl[prey] WITH 0.5
OTHERWISE prowl
behavior hunt
  bite
  chase
"""
LAMB = {"kind": "sheep", "health": 20}
NAMES = ["bite", "chase", "unusable", "immune", "health", "hungry", "kind", "prey", "sheep", "shepherd", "self"]
ENUMS = [
    enum.Enum("Plain", [name.upper() for name in NAMES]),
    enum.IntEnum("Whole", [name.upper() for name in NAMES], start=0),
    enum.IntEnum("Reversed", [name.upper() for name in reversed(NAMES)], start=0),
    enum.StrEnum("Text", [name.upper() for name in NAMES]),
    enum.Enum("Mixed", {name.upper(): name for name in NAMES}, type=str),
    enum.Enum("Coded", {name.upper(): f"code {at}" for at, name in enumerate(NAMES)}, type=str),
]
REASONS = [(True, True), ("on cooldown", True), ("", True), (2.5, True), (1, True), (np.True_, True)]
REASONS += [(False, False), (None, False), (0, False), (0.0, False), (np.False_, False), (float("nan"), False)]


def spelt(name):
    return st.sampled_from([name, name.title(), np.str_(name), *(each[name.upper()] for each in ENUMS)])


def as_batch(scenes):
    (first, *_), (own, prey) = scenes, scenes[0]

    def column(values):
        return {key: column([each[key] for each in values]) for key in values[0]} if type(values[0]) is dict else values

    def rows(value):
        return {key: rows(each) for key, each in value.items()} if type(value) is dict else [[each] for each in value]

    assert len(first[prey]) == 1
    return {own: column([s[own] for s in scenes]), prey: rows(column([s[prey][0] for s in scenes]))}


def test_decide_and_a_batch_read_python_values_alike_and_as_meant(brain):
    wolf = brain(WOLF)
    numbers = st.sampled_from([int, float, np.float32, np.int8, Decimal])
    flags = st.sampled_from([bool, int, float, np.bool_])

    @settings(max_examples=150)
    @given(st.fixed_dictionaries({name: spelt(name) for name in NAMES}), st.data())
    def check(key, data):
        scenes, meant = [], []
        for _ in range(data.draw(st.integers(1, 3))):
            kind, health = data.draw(st.sampled_from(["sheep", "shepherd"])), data.draw(st.sampled_from([20, 80]))
            hungry, (bite, no_bite), (chase, no_chase) = data.draw(
                st.tuples(st.booleans(), *[st.sampled_from(REASONS)] * 2)
            )
            own = {key["hungry"]: data.draw(flags)(hungry), key["unusable"]: {key["bite"]: bite}}
            prey = {key["kind"]: data.draw(spelt(kind)), key["health"]: data.draw(numbers)(health)}
            prey[key["immune"]] = {key["chase"]: chase}
            if len(own) < 2 or len(prey) < 3 or key["self"] == key["prey"]:  # members of two IntEnums are equal
                return
            scenes.append({key["self"]: own, key["prey"]: [prey]})
            hunts = kind == "sheep" and health < 50 and not (no_bite and no_chase)
            idles = "snarl" if kind == "shepherd" and hungry else "prowl"
            meant.append(("chase" if no_bite else "bite") if hunts else idles)
        assert [wolf.decide(scene).action for scene in scenes] == meant
        assert (
            list(wolf.decide_batch(as_batch(scenes * data.draw(st.sampled_from([1, 20])))).action[: len(meant)])
            == meant
        )

    check()


@pytest.mark.parametrize(
    ("sense", "value"),
    [("health", True), ("health", "20"), ("kind", "code 8"), ("kind", True), ("kind", ENUMS[0].BITE)],
)
def test_a_wrong_value_among_right_ones_is_refused_by_both(brain, sense, value):
    wolf, right = brain(WOLF), {"self": {"hungry": True}, "prey": [LAMB | {"kind": ENUMS[-1].SHEEP}]}
    wrong = right | {"prey": [LAMB | {sense: value}]}
    assert wolf.decide(right).action == "bite"
    for decide in (lambda: wolf.decide(wrong), lambda: wolf.decide_batch(as_batch([right, wrong]))):
        with pytest.raises(CunningError, match=f"'{sense}' of prey"):
            decide()


@pytest.mark.parametrize(
    ("own", "more", "told"),
    [
        ({}, {"preys": [LAMB]}, "unknown class 'preys'; did you mean 'prey'"),
        ({}, {"Pray": [LAMB]}, "unknown class 'Pray'; did you mean 'prey'"),
        ({"unuseable": {"bite": True}}, {"prey": [LAMB]}, "'unuseable' of self .* did you mean 'unusable'"),
        ({}, {"prey": [LAMB | {"imune": {"bite": True}}]}, "'imune' of prey.* did you mean 'immune'"),
        ({}, {"prey": [LAMB | {"immunities": {"bite": True}}]}, "did you mean 'immune'"),
        ({"unusable": {3: True}}, {"prey": [LAMB]}, "'3' in 'unusable' of self is no action's name"),
        ({"unusable": {"Act.BITE": True}}, {"prey": [LAMB]}, "is no action's name"),
        ({"unusable": {"bite": False, "Bite": True}}, {"prey": [LAMB]}, "both 'bite' and 'Bite'"),
        ({"Hungry": False}, {"prey": [LAMB]}, "self has both 'hungry' and 'Hungry'"),
        ({}, {"prey": [LAMB | {ENUMS[0].HEALTH: 90}]}, "prey.* has both 'health' and <Plain.HEALTH"),
    ],
)
def test_a_key_that_would_be_passed_over_is_refused_by_both(brain, own, more, told):
    wolf, scene = brain(WOLF), {"self": {"hungry": True} | own} | more
    for decide in (lambda: wolf.decide(scene), lambda: wolf.decide_batch(as_batch([scene]))) * 2:
        with pytest.raises(CunningError, match=told):
            decide()


@pytest.mark.parametrize(
    ("scene", "told"),
    [
        ({"self": {}, "prey": [], "Prey": [LAMB]}, "the scene has both 'prey' and 'Prey'"),
        ({"self": {}, "unusable": {"bite": "muzzled"}}, "'unusable' belongs on 'self'"),
        (SimpleNamespace(self={}, preys=iter([LAMB])), "unknown class 'preys'"),
        ({"self": SimpleNamespace(unuseable={"bite": 1})}, "did you mean 'unusable'"),
    ],
)
def test_other_keys_that_would_be_passed_over(brain, scene, told):
    with pytest.raises(CunningError, match=told):
        brain(WOLF).decide(scene)


def test_a_coordinator_refuses_a_misspelt_class_of_friends(brain):
    with pytest.raises(CunningError, match="unknown class 'friends'"):
        brain("IF mean hp[friend] < 9 THEN retreat").agent().coordinate({"self": {"hp": 50}, "friends": [{"hp": 1}]})


def test_a_scene_may_still_hold_more_than_the_brain_uses(brain, caplog):
    own = {"usable": {"bite": True}, "immunities": {"fire": 1}, "N": 1, "n": 2, "unusable": {"fly": "no wings"}}
    own["hungry"] = True
    wolf = brain(WOLF)
    for more in ({"pray": [{"words": 3}]}, {"preys": 7}, {"preys": [LAMB], "prey": []}, {"dead_prey": [LAMB]}):
        assert wolf.decide({"self": own} | more).action == "prowl"
    assert not caplog.messages
    wolf.decide({"self": {"hungry": True, "unusable": {"bit": "muzzled"}}})
    assert "'bit' in 'unusable' of self is none of its actions, and so bars nothing; did you mean 'bite'" in caplog.text


@pytest.mark.parametrize("name", ["prey", "unusable", "immune", "id", "hungry"])
def test_an_attribute_error_in_the_games_own_property_comes_through(brain, name):
    thing = type("Thing", (), {"hungry": True, **LAMB} | {name: property(lambda own: own.typo)})()
    scene = type("World", (), {"self": thing, "prey": [thing]} | {name: property(lambda own: own.typo)})()
    with pytest.raises(AttributeError, match="no attribute 'typo'"):
        brain(WOLF).decide(scene)


def test_a_property_that_the_decision_does_not_come_to_may_fail(brain):
    idle = type("Hero", (), {"armed": False, "reach": property(lambda own: None.reach)})()
    assert brain("ALWAYS act\nbehavior act\n hit IF armed AND reach < 3\n wait").decide({"self": idle}).action == "wait"


def test_an_objects_own_attribute_comes_before_a_constant_of_its_class(brain):
    hero = type("Hero", (), {"HEALTH": 100})()
    hero.health = 5
    assert brain("IF Health < 10 THEN flee").decide({"self": hero}).action == "flee"


@pytest.mark.parametrize("once", [iter, lambda things: filter(None, things), lambda things: (each for each in things)])
def test_an_iterator_that_was_used_up_is_refused(brain, once):
    wolf, scene = brain(WOLF), {"self": {"hungry": True}, "prey": once([LAMB])}
    assert wolf.decide(scene).action == "bite"
    with pytest.raises(CunningError, match="'prey' is an iterator that has been used up"):
        wolf.decide(scene)
    assert wolf.decide(scene | {"prey": once([])}).action != "bite"


@pytest.mark.parametrize("broken", ["unusable", "hungry"])
def test_an_error_in_a_property_comes_through_a_proxy(brain, broken):
    class Proxy:
        def __init__(self, real):
            self.real = real

        def __getattr__(self, name):
            return getattr(self.real, name)

    wolf, sound = brain(WOLF), type("Wolf", (), {"hungry": True})
    assert wolf.decide({"self": Proxy(sound()), "prey": [LAMB]}).action == "bite"
    faulty = type("Faulty", (sound,), {broken: property(lambda self: self.cooldwons)})
    with pytest.raises((AttributeError, CunningError), match="cooldwons"):
        wolf.decide({"self": Proxy(faulty()), "prey": [LAMB]})


def test_enums_name_measures_and_stand_by_name_in_a_recording(brain):
    from cunning.agent.recording.file import read_replay

    Word = enum.Enum("Word", {"LAMB": 1, "MUZZLED": 2, "OUTCOME": 3})
    wolf = brain(WOLF).agent(win_rate=0.5)
    with cunning.Recorder("a.replay") as recorder:
        recorder.watch(wolf)
        wolf.decide(
            {"self": {"hungry": 1, "unusable": {ENUMS[4].BITE: Word.MUZZLED}}, "prey": [LAMB | {"id": Word.LAMB}]}
        )
        wolf.finish({Word.OUTCOME: 1})
    header = json.dumps(read_replay(recorder.path).header.model_dump(mode="json"))
    assert "prey LAMB" in header and '"MUZZLED"' in header and wolf.difficulty.win_rate == 1


@pytest.mark.parametrize(
    ("name", "text", "place"),
    [
        ("a.scene.json", '{"self": {"hp": 1,\n "hp": 2}}', "2:2"),
        ("a.scene.json", '{"prey": [{"hp": 1}, {"hp": 1,\n  "HP": 2}], "self": {}}', "2:3"),
        ("a.cases.toml", '[[case]]\nscene = { self = {} }\nexpect.action = "a"\nexpect.Action = "prowl"', r"\d+:\d+"),
    ],
)
def test_a_key_given_twice_in_a_file_is_refused_at_its_place(write, cli, name, text, place):
    command = "explain" if name.endswith("json") else "test"
    told = cli(command, write("wolf.brain", WOLF), write(name, text), status=2).stderr
    assert re.match(rf"{name}:{place}: the key '\w+' is given twice", told)
