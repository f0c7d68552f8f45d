import copy
import json
import math
import pickle
import random
from collections import Counter
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import cunning
from cunning import CunningError

PLACES = "sense place: " + ", ".join(f"p{n}" for n in range(6)) + "\nstate: place\n"
TWO_WAYS = PLACES + "choose: left, right\nreward: gain\n"


def at(place):
    return {"self": {"place": f"p{place}"}}


def values_of(agent):
    return {tuple(row["state"]): row["values"] for row in agent.state()["table"]["rows"]}


def with_table(write, text, rows, state=(), actions=("left", "right")):
    rows = [
        {"state": list(key), "decisions": 9, "values": values, "visits": [1] * len(values)}
        for key, values in rows.items()
    ]
    write("q.qtable", json.dumps({"format": 1, "state": state, "actions": actions, "decisions": 9, "rows": rows}))
    return cunning.load(write("q.brain", text))


def test_the_update_is_the_papers(brain):
    agent = brain(TWO_WAYS + "rate 0.3\ndiscount 0.8\ntemperature 2").agent(learn=True, seed=1)
    plain, chance, last = np.zeros((6, 2)), random.Random(0), None
    for _ in range(400):
        place, gain = chance.randrange(6), chance.uniform(-5, 5)
        agent.reward(gain=gain)
        action = ["left", "right"].index(agent.decide(at(place)).action)
        if last:
            plain[last] += 0.3 * (gain + 0.8 * plain[place].max() - plain[last])
        last = place, action
    assert np.allclose([values_of(agent)[f"p{place}",] for place in range(6)], plain)


@pytest.mark.parametrize("seed", range(3))
def test_it_reaches_value_iterations_answer_in_a_random_problem(brain, seed):
    draws = np.random.default_rng(seed)
    leads, gains = draws.dirichlet([0.3] * 6, (6, 2)), draws.uniform(-1, 1, (6, 2))
    leads = 0.88 * leads + 0.02  # so that every place is met
    answer = np.zeros((6, 2))
    for _ in range(200):
        answer = gains + 0.7 * leads @ answer.max(axis=1)
    agent = brain(TWO_WAYS + "rate 1 to 0 decay 0.75\ndiscount 0.7\ntemperature 3").agent(learn=True, seed=seed)
    place, bounds = 0, leads.cumsum(axis=2)
    for roll in draws.random(20_000):
        action = agent.decide(at(place)).action == "right"
        agent.reward(gain=gains[place, int(action)])
        place = min(int(bounds[place, int(action)].searchsorted(roll)), 5)
    assert np.abs([values_of(agent)[f"p{place}",] for place in range(6)] - answer).max() < 0.1


def test_a_corridor_with_an_end_is_learned_exactly(brain):
    agent = brain(PLACES + "choose: left, right\nreward: 10 * outcome - 1\nrate 1\ndiscount 0.9\ntemperature 50")
    agent = agent.agent(learn=True)
    for _ in range(40):
        place = 0
        while place < 3:
            place = max(place + (1 if agent.decide(at(place)).action == "right" else -1), 0)
        agent.finish(1)
    best = [9, -1 + 0.9 * 9, -1 + 0.9 * 7.1]
    assert [values_of(agent)[f"p{place}",][1] for place in (2, 1, 0)] == pytest.approx(best)
    assert values_of(agent)["p2",][0] == pytest.approx(-1 + 0.9 * best[1])


def test_choices_follow_boltzmanns_distribution(write):
    agent = with_table(write, "choose: a, b, c\ntemperature 2", {(): [1, 3, -2]}, actions=("a", "b", "c")).agent()
    odds = np.exp(np.array([1, 3, -2]) / 2)
    counts = Counter(agent.decide({"self": {}}).action for _ in range(6000))
    assert [counts[name] / 6000 for name in "abc"] == pytest.approx(odds / odds.sum(), abs=0.02)
    told = {c["choice"]: c["probability"] for c in agent.decide({"self": {}}).as_json()["table"]["choices"]}
    assert [told[name] for name in "abc"] == pytest.approx(odds / odds.sum())


@settings(max_examples=60)
@given(st.lists(st.floats(-1e300, 1e300), min_size=2, max_size=2), st.sampled_from([0, 5e-324, 1e-9, 1, 1e300]))
def test_selection_stays_finite_at_any_value_and_temperature(write, values, temperature):
    brain = with_table(write, f"choose: left, right\nreward: 1000000 * gain\ntemperature {temperature!r}", {(): values})
    agent = brain.agent(learn=True)
    for _ in range(3):
        choices = agent.decide({"self": {}}).as_json()["table"]["choices"]
        agent.reward(gain=1e149)
        assert sum(choice["probability"] for choice in choices) == pytest.approx(1)
        assert choices[0]["probability"] >= choices[1]["probability"]
        assert all(math.isfinite(choice["value"]) for choice in choices)


def test_the_temperature_falls_while_it_learns_and_rests_when_frozen(brain):
    loaded = brain(TWO_WAYS + "temperature 8 to 0.5 over 4 decisions")
    agent = loaded.agent(learn=True)
    seen = [agent.decide(at(0)).as_json()["table"]["temperature"] for _ in range(6)]
    assert seen == pytest.approx([8, 4, 2, 1, 0.5, 0.5])
    assert loaded.agent().decide(at(0)).as_json()["table"]["temperature"] == 0.5


STATE = """
sense distance 0..100
  near falling 10 30
  far rising 20 60
state: distance[enemy], armed, health[self] > health[enemy]
choose: hit[enemy], run
"""


@pytest.mark.parametrize(
    ("enemies", "armed", "state"),
    [
        ([(5, 90)], True, ["near", "yes", "no"]),
        ([(29, 10)], False, ["far", "no", "yes"]),
        ([(90, 90), (5, 10)], False, ["near", "no", "yes"]),
        ([], True, ["-", "yes", "no"]),
    ],
)
def test_the_state_is_each_senses_truest_term(brain, enemies, armed, state):
    scene = {"self": {"armed": armed, "health": 50}, "enemy": [{"distance": d, "health": h} for d, h in enemies]}
    assert list(brain(STATE).decide(scene).as_json()["table"]["state"].values()) == state


def test_a_reward_reads_measures_senses_and_conditions(brain):
    text = "choose: wait\nreward: health[self] - health[enemy] + 50 * kills + 7 * (armed AND count[enemy] > 1) - 2"
    agent = brain(text + "\nrate 1\ndiscount 0").agent(learn=True)
    scene = {"self": {"health": 80, "armed": True}, "enemy": [{"health": 10}, {"health": 30}]}
    agent.decide(scene)
    agent.reward(kills=1)
    agent.decide(scene)
    assert values_of(agent)[()] == [80 - 20 + 50 + 7 - 2]


def test_summed_values_learn_an_action_and_its_argument_apart(brain):
    text = "choose: a, b\nchoose grip: soft, hard\nvalues summed\nreward: gain\ndiscount 0\ntemperature 20"
    agent = brain(text).agent(learn=True)
    for _ in range(600):
        decision = agent.decide({"self": {}})
        agent.reward(gain=3 * (decision.action == "b") + 5 * (decision.arguments == {"grip": "hard"}))
    a, b, soft, hard = values_of(agent)[()]
    assert (b - a, hard - soft, a + soft) == pytest.approx((3, 5, 0), abs=0.05)


def test_blocked_choices_are_never_taken_and_explain_says_why(write):
    brain = with_table(write, "choose: left, right", {(): [9, 1]})
    decision = brain.decide({"self": {"unusable": {"left": "a wall"}}})
    assert decision.action == "right"
    assert "blocked: unusable: a wall" in decision.explain()
    assert brain.decide({"self": {"unusable": {"left": "x", "right": "y"}}}).explain().startswith("No action")
    assert brain.decide_batch({"self": {"any": [0, 0]}}).action.tolist() == ["left", "left"]


def test_a_q_brains_own_rules_come_first(write):
    brain = with_table(write, "choose: left, right\nIF burning THEN roll", {(): [1, 2]})
    assert brain.decide({"self": {"burning": True}}).action == "roll"
    calm = brain.decide({"self": {"burning": False}})
    assert calm.action == "right"
    assert "Rules that did not fire" in calm.explain()


def test_a_choice_is_held_and_learned_from_once(brain):
    agent = brain(TWO_WAYS + "hold 0.5 seconds").agent(learn=True)
    actions = [agent.decide(at(0), now=frame / 10).action for frame in range(100)]
    assert all(len(set(actions[start : start + 5])) == 1 for start in range(0, 100, 5))
    assert agent.state()["table"]["decisions"] == 20


def test_a_hold_ends_with_the_state_and_the_discount_is_for_its_time(brain):
    agent = brain(PLACES + "choose: wait\nreward: gain\nhold 2 seconds\nrate 1\ndiscount 0.25").agent(learn=True)
    agent.decide(at(1), now=0)
    agent.reward(gain=8)
    agent.decide(at(0), now=0.1)
    agent.decide(at(1), now=1.1)
    assert values_of(agent) == {("p1",): [8], ("p0",): [pytest.approx(8 * 0.25**0.5)]}


def test_curiosity_and_a_short_memory_find_a_choice_that_has_become_better(brain):
    def share_of_right(lines):
        agent, taken = brain(TWO_WAYS + "discount 0\ntemperature 0.1\n" + lines).agent(learn=True), []
        for step in range(600):
            taken.append(agent.decide(at(0)).action == "right")
            agent.reward(gain=(-5 if step < 300 else 20) if taken[-1] else 10)
        return sum(taken[-100:]) / 100

    assert share_of_right("") == 0
    assert share_of_right("curiosity 30\nmemory 30") > 0.8


def test_explain_shows_the_values_as_they_were(brain):
    agent = brain(TWO_WAYS).agent(learn=True)
    first = agent.decide(at(0))
    agent.reward(gain=100)
    agent.decide(at(0))
    assert [choice["value"] for choice in first.as_json()["table"]["choices"]] == [0, 0]
    assert "place[self]: p0" in first.explain()
    assert "50.0%" in first.explain()


def test_a_bad_scene_teaches_nothing(brain):
    agent = brain(TWO_WAYS).agent(learn=True)
    agent.decide(at(0))
    before = agent.state()
    with pytest.raises(CunningError, match="place"):
        agent.decide({"self": {}})
    assert agent.state() == before


def taught(agent):
    for place in (0, 1, 0, 1):
        agent.decide(at(place))
        agent.reward(gain=1 + place)
    return agent


def test_a_table_outlives_saves_copies_and_edits(write):
    loaded = cunning.load(write("q.brain", TWO_WAYS), reload=True)
    learned = values_of(agent := taught(loaded.agent(learn=True)))
    agent.save("save.json")
    other = loaded.agent()
    assert other.load("save.json")
    for same in (other, copy.deepcopy(agent), pickle.loads(pickle.dumps(agent))):
        assert values_of(same) == learned
    write("q.brain", TWO_WAYS.replace("left, right", "jump, RIGHT, left").replace("p0,", "new, p0,"))
    loaded.reload()
    told = {c["choice"]: c["value"] for c in other.decide(at(1)).as_json()["table"]["choices"]}
    assert told == {"jump": 0, "left": learned["p1",][0], "RIGHT": learned["p1",][1]}
    agent.forget()
    assert "table" not in agent.state()


def test_an_edit_of_the_state_that_is_undone_loses_nothing(write):
    loaded = cunning.load(write("q.brain", TWO_WAYS), reload=True)
    learned = values_of(agent := taught(loaded.agent(learn=True)))
    for text in (TWO_WAYS.replace("state: place", "state: place IS p0"), TWO_WAYS):
        assert values_of(agent if text != TWO_WAYS else taught(agent))
        write("q.brain", text)
        loaded.reload()
    assert values_of(agent) == learned
    write("q.qtable", json.dumps(agent.state()["table"]))
    assert cunning.load("q.brain").decide(at(1)).score == max(learned["p1",])


def test_agents_that_share_fill_one_table(brain):
    loaded = brain(TWO_WAYS)
    first = taught(loaded.agent(learn=True))
    taught(loaded.agent(share=first))
    assert first.state()["table"]["decisions"] == 8
    assert "table" not in loaded.agent().state()


@pytest.mark.parametrize(
    ("text", "told"),
    [
        ("state: armed", "1:1: this line is a Q-brain's"),
        ("choose: a, b, A", "1:15: A is among the choices already"),
        ("choose: a\nstate: x, x", "2:11: x[self] is in the state already"),
        ("choose: a\nsense hp 0..9\nstate: hp", "a number in the state needs terms"),
        ("choose: a\ndiscount 2", "2:10: the discount must lie in 0..1"),
        ("choose: a\nrate 0.1\nrate 0.2", "3:1: the rate is already given"),
        ("choose: a\ntemperature 5 to 1", "expected 'over'"),
        ("choose: a\nOTHERWISE b", "a Q-brain has no fallback"),
        ("choose: a b", "1:11: expected a comma"),
        ("choose: a\nreward: x * 2", "a factor goes before"),
        ("choose a, b", "this line goes like this: choose: attack"),
        ("choose: a\nreward: 2 x", "expected '*', '+' or '-'"),
        ("choose: a\nstate: " + ", ".join(f"f{n}" for n in range(30)), "over the limit of 30,000,000"),
    ],
)
def test_mistakes_are_named(check, text, told):
    assert told in check(text)[0][0]


def test_the_new_words_stay_free_as_names(brain):
    text = "sense rate\n hold rising 0 1\nbehavior values\n state IF rate IS hold\n choose(a 1)\nALWAYS values"
    assert brain(text).decide({"self": {"rate": 1}}).action == "state"


def test_a_table_for_another_state_or_a_damaged_one_is_refused_and_kept(write):
    with pytest.raises(CunningError, match=r"q.qtable:1:\d+: .* has no mood and has gained place"):
        with_table(write, TWO_WAYS, {("calm",): [1, 2]}, state=["mood"])
    with pytest.raises(CunningError, match="row 1 needs"):
        with_table(write, "choose: left, right", {(): [1]})
    with pytest.raises(CunningError, match="none of the brain's choices"):
        with_table(write, "choose: up, down", {(): [1, 2]})
    assert Path("q.qtable").exists()
