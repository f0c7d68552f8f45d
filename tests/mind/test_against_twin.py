"""Random brains and scenes: the kernel, its batch form and the plain twin must agree."""

from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from twins import plain_mind

from cunning.agent.brain import Brain
from cunning.errors import Problems
from cunning.files.text import TextFile
from cunning.language.reader import read_model

SENSES = """
sense hp 0..100
  low falling 20 60
  mid trapezoid 20 40 40 80
  high trapezoid 60 60 100 100
sense gap
  near triangle 0 0 16
  far rising 8 40
sense role: tank, healer
sense count
  many rising 1 3
"""
ACTIONS = ["hit", "stun", "heal", "wait"]
TERMS = [("hp", "low"), ("hp", "mid"), ("hp", "high"), ("gap", "near"), ("gap", "far"), ("role", "healer")]


def conditions(variables):
    who = st.sampled_from(variables)
    hedges = st.lists(st.sampled_from(["NOT", "very", "somewhat"]), max_size=3).map(" ".join)
    sign = st.sampled_from(["<", "<=", "=", "!=", ">=", ">"])
    clause = st.one_of(
        st.builds(lambda pair, v, h: f"{pair[0]}[{v}] IS {h} {pair[1]}", st.sampled_from(TERMS), who, hedges),
        st.builds("angry[{}]".format, who),
        st.builds("hp[{}] {} {}".format, who, sign, st.sampled_from([0, 40, 100])),
        st.builds("hp[{}] {} gap[{}]".format, who, sign, who),
        st.builds("count[enemy] {} 2".format, sign),
        st.just("count[friend] IS many"),
        st.builds(
            "{} enemy3 (hp[enemy3] {} hp[{}] AND gap[enemy3] IS far)".format, st.sampled_from(["NO", "ANY"]), sign, who
        ),
    )
    return st.recursive(
        clause,
        lambda inner: st.one_of(
            st.builds("NOT ({})".format, inner),
            st.builds("{} AND {}".format, inner, inner),
            st.builds("({} OR {})".format, inner, inner),
        ),
        max_leaves=5,
    )


conclusions = st.sampled_from(["fight", "care", "wait"])
targets = st.sampled_from(["self", "enemy", "enemy1", "friend"])
rules = st.one_of(
    st.builds(
        "IF {} THEN {}[{}] WITH {} {}".format,
        conditions(["self", "enemy", "enemy1", "friend"]),
        conclusions,
        targets,
        st.sampled_from([0, 0.25, 0.5, 1]),
        st.sampled_from(["", "", "DISTINCT"]),
    ),
    st.builds("{} {}[{}]".format, st.sampled_from(["ALWAYS", "OTHERWISE"]), conclusions, targets),
)
steps = st.lists(
    st.builds("{} IF {}".format, st.sampled_from(ACTIONS), conditions(["self", "target"])), min_size=1, max_size=3
).map("\n".join)
brains = st.builds(
    lambda lines, fight, care, c: (
        f"{SENSES}\ncontribution {c}\n{lines}\nbehavior fight\n{fight}\nbehavior care\n{care}"
    ),
    st.lists(rules, min_size=1, max_size=6).map("\n".join),
    steps,
    steps,
    st.sampled_from([0.9, 0, 1]),
)
bars = st.dictionaries(st.sampled_from(ACTIONS), st.just("why not"), max_size=2)
objects = st.fixed_dictionaries(
    {
        "hp": st.sampled_from([-5, 0, 20, 30, 40, 50, 60, 100, 120]) | st.integers(0, 100),
        "gap": st.integers(-1, 45),
        "role": st.sampled_from(["tank", "healer"]),
        "angry": st.booleans(),
        "immune": bars,
        "unusable": bars,
    }
)
scenes = st.fixed_dictionaries(
    {"self": objects, "enemy": st.lists(objects, max_size=3), "friend": st.lists(objects, max_size=2)}
)


def model_of(text):
    problems = Problems()
    model = read_model(TextFile(Path("random.brain"), text), problems)
    problems.raise_errors()
    return model


@settings(max_examples=400)
@given(brains, scenes)
def test_a_decision_and_its_ranking(text, scene):
    model = model_of(text)
    decision = Brain(model).decide(scene)
    action, target, score = plain_mind.decide(model, scene)
    assert (decision.action, decision.score) == (action, pytest.approx(score, abs=2e-9))
    assert decision.target is target
    ranking = decision.as_json()["ranking"]
    expected = plain_mind.ranking(model, scene)
    assert [entry["line"] for entry in ranking] == [rule.place.line for rule, *_ in expected]
    assert [entry["match"] for entry in ranking] == pytest.approx([match for _, _, match, _ in expected], abs=2e-9)
    assert decision.explain().startswith(action or "No action")


@settings(max_examples=80)
@given(brains, st.lists(scenes, min_size=1, max_size=4))
def test_a_batch_decides_as_one_at_a_time(text, some):
    brain = Brain(model_of(text))

    def arrays(rows):
        rows = np.array(rows, object)
        senses = {
            name: np.vectorize(lambda o, n=name: o[n], [object])(rows).tolist()
            for name in ("hp", "gap", "role", "angry")
        }
        for key in ("immune", "unusable"):
            senses[key] = {action: np.vectorize(lambda o, a=action, k=key: a in o[k])(rows) for action in ACTIONS}
        return senses

    batch = {"self": arrays([scene["self"] for scene in some])}
    batch |= {name: arrays([(s[name] + [s["self"]] * 3)[:3] for s in some]) for name in ("enemy", "friend")}
    decisions = brain.decide_batch(batch, {name: [len(s[name]) for s in some] for name in ("enemy", "friend")})
    for index, scene in enumerate(some):
        alone = brain.decide(scene)
        spot = alone.as_json()["target"] or {"class": None, "index": -1}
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
