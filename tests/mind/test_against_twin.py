"""Random brains and scenes: the kernel, its batch form and the plain twin must agree."""

from collections import Counter
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from twins.chance import ACTIONS, SENSES, brains, scenes
from twins.plain_mind import PlainMind
from twins.random_brains import random_brain, random_timeline

from cunning.agent.brain import Brain
from cunning.base.errors import Problems
from cunning.base.files.text import TextFile
from cunning.language.reader import read_model


def model_of(text):
    problems = Problems()
    model = read_model(TextFile(Path("random.brain"), text), problems)
    problems.raise_errors()
    return model


def roughly(values):
    return {name: value if isinstance(value, str) else pytest.approx(value, rel=1e-9) for name, value in values.items()}


def assert_same_choice(decision, choice):
    rule, target, _, score, view = choice.candidate or [None] * 5
    assert decision.action == (choice.action and choice.action.name.text)
    assert decision.arguments == roughly(choice.arguments)
    assert decision.score == pytest.approx(score, abs=2e-9)
    assert decision.target is target
    others = {name: id(thing) for name, thing in view.binding.items() if name != str(rule.target)} if rule else {}
    assert {name: id(thing) for name, thing in decision.bindings.items()} == others


def hold_to_the_twin(seed):
    """One brain, over two fights. Returns what happened in them."""
    model = model_of(random_brain(seed, remembers=seed % 5 > 0, outputs=seed % 4 == 0))
    agent, seen = Brain(model).agent(), set()
    for fight in (seed, -seed - 1):
        twin = PlainMind(model)
        for now, scene in random_timeline(f"fight {fight}", 12):
            decision, choice = agent.decide(scene, now), twin.decide(scene, now)
            assert_same_choice(decision, choice)
            assert agent.memory == roughly(twin.memory)
            assert agent.sequence == (None if choice.stage is None else choice.candidate.rule.conclusion.name.text)
        agent.finish()
        seen |= twin.seen
    assert_same_choice(Brain(model).decide(scene), PlainMind(model).decide(scene))
    return seen


EVENTS = {
    *("Is", "Flag", "Compare", "Not", "Or", "Exists", "AND by minimum", "AND by product", "AND by mean"),
    *("Named", "Negative", "Distance", "Degree", "Since", "Elapsed", "derived number", "derived condition"),
    *(f"{name} gave a number" for name in ("+", "-", "*", "/", "^", "min", "max", "abs", "sqrt", "clamp")),
    *(f"{name} gave {result}" for name in "/^" for result in ("inf", "nan")),
    *(f"{kind} over {size}" for kind in ("count", "sum", "mean", "min", "max") for size in ("some", "none")),
    *("preferred", "avoided", "dropped", "label set", "number set", "memory kept"),
    *("rule cooling", "action cooling", "behavior cooling", "called", "replaced"),
    *("computed argument", "argument is no number", "FOR over", "UNTIL over", "continued", "broken off"),
    *("stage lasts", "stage skipped", "stage unusable", "no stage left", "target gone", "urgent for the same"),
}


def test_an_agent_follows_a_timeline_as_the_twin_does():
    counts = Counter(event for seed in range(120) for event in hold_to_the_twin(seed))
    assert {event: counts[event] for event in EVENTS if counts[event] < 3} == {}


@settings(max_examples=200)
@given(brains, scenes)
def test_a_decision_and_its_ranking(text, scene):
    model = model_of(text)
    decision = Brain(model).decide(scene)
    assert_same_choice(decision, PlainMind(model).decide(scene))
    ranking = decision.as_json()["ranking"]
    expected = PlainMind(model).ranking(scene)
    assert [entry["line"] for entry in ranking] == [each.rule.place.line for each in expected]
    assert [entry["match"] for entry in ranking] == pytest.approx([each.match for each in expected], abs=2e-9)
    assert decision.explain().startswith(decision.action or "No action")


EXTRAS = [
    "",
    "conjunction product\ndisjunction sum",
    "replace hit WITH heal IF angry[target]",
    "IF mean hp[enemy] < max hp[friend] OR min gap[friend] IS near THEN care[friend]",
    "sense ease\n  odd gaussian 40 20\nIF ease[enemy] IS very odd THEN fight[enemy]",
]


@settings(max_examples=150)
@given(brains, st.sampled_from(EXTRAS), st.lists(scenes, min_size=1, max_size=4), st.sampled_from([1, 33, 33, 77]))
def test_a_batch_decides_as_one_at_a_time(text, extra, some, times):
    """From 32 characters on, they are decided in the lanes of vectors."""
    brain = Brain(model_of(f"{text}\n{extra}"))
    for scene in some:
        for thing in (scene["self"], *scene["enemy"], *scene["friend"]):
            thing["ease"] = thing["hp"]
    answers, some = [brain.decide(scene) for scene in some] * times, some * times

    def arrays(rows):
        rows = np.array(rows, object)
        senses = {
            name: np.vectorize(lambda o, n=name: o[n], [object])(rows).tolist()
            for name in ("hp", "gap", "role", "angry", "ease")
        }
        for key in ("immune", "unusable"):
            senses[key] = {action: np.vectorize(lambda o, a=action, k=key: a in o[k])(rows) for action in ACTIONS}
        return senses

    batch = {"self": arrays([scene["self"] for scene in some])}
    batch |= {name: arrays([(s[name] + [s["self"]] * 3)[:3] for s in some]) for name in ("enemy", "friend")}
    decisions = brain.decide_batch(batch, {name: [len(s[name]) for s in some] for name in ("enemy", "friend")})
    for index, alone in enumerate(answers):
        spot = alone._summary()["target"] or {"class": None, "index": -1}
        assert (decisions.action[index], decisions.behavior[index]) == (alone.action, alone.behavior)
        assert (decisions.target_class[index], decisions.target_index[index]) == (spot["class"], spot["index"])
        assert np.isnan(decisions.score[index]) if alone.score is None else decisions.score[index] == alone.score


@given(brains)
def test_a_rules_normal_text_reads_back_as_the_same_rule(text):
    model = model_of(text)
    again = model_of(SENSES + "\n".join(rule.text for rule in model.rules))
    assert [(r.condition, r.target, r.identity) for r in again.rules] == [
        (r.condition, r.target, r.identity) for r in model.rules
    ]


@pytest.mark.parametrize("seed", range(20))
def test_so_does_that_of_a_rule_with_formulas(seed):
    lines = random_brain(seed).splitlines()
    model = model_of("\n".join(lines))
    for rule in (*model.all_rules, *model.updates):
        lines[rule.place.line - 1] = rule.text
    again = model_of("\n".join(lines))
    assert [(r.condition, r.conclusion, r.assignments) for r in (*again.all_rules, *again.updates)] == [
        (r.condition, r.conclusion, r.assignments) for r in (*model.all_rules, *model.updates)
    ]
