from collections import Counter

import pytest

from cunning import CunningError

CHASER = "sense gap\n near falling 0 100\nIF gap[enemy] IS near THEN chase[enemy]\n"


def scene(**gaps):
    return {"self": {}, "enemy": [{"id": name, "gap": gap} for name, gap in gaps.items()]}


def test_commitment_follows_an_id_and_yields_to_a_clearly_better_choice(brain):
    agent = brain(CHASER + "commitment 0.1").agent()
    seen = [scene(a=10, b=12), scene(b=9, a=12), scene(b=1, a=30), scene(a=1, b=5)]
    assert [agent.decide(each).target["id"] for each in seen] == ["a", "a", "b", "b"]


def test_commitment_expires_by_the_games_clock(brain):
    agent = brain(CHASER + "commitment 0.1 for 2 seconds").agent()
    agent.decide(scene(a=10, b=12), now=100)
    held = agent.decide(scene(a=12, b=10), now=101.9)
    assert held.target["id"] == "a"
    assert "with commitment" in held.explain()
    assert agent.decide(scene(a=12, b=10), now=102).target["id"] == "b"


def test_two_characters_of_one_brain_share_nothing_and_decide_has_no_state(brain):
    chaser = brain(CHASER + "commitment 0.1")
    one, other = chaser.agent(), chaser.agent()
    one.decide(scene(a=10, b=12))
    other.decide(scene(a=12, b=10))
    assert [who.decide(scene(a=11, b=11.5)).target["id"] for who in (other, one, chaser)] == ["b", "a", "a"]


def test_variety_is_seeded_and_only_among_near_ties(brain):
    varied = brain(CHASER + "variety 0.05")

    def targets(seed):
        agent = varied.agent(seed=seed)
        decisions = [agent.decide(scene(a=10, b=11, c=16)) for _ in range(200)]
        assert all(f"(id {d.target['id']})" in d.explain().splitlines()[0] for d in decisions[:20])
        return [decision.target["id"] for decision in decisions]

    assert targets(1) == targets(1) != targets(2)
    counts = Counter(targets(1))
    assert counts["a"] > counts["b"] > counts["c"] == 0


def test_a_bad_scene_or_clock_leaves_the_memory_alone(brain):
    agent = brain(CHASER + "commitment 0.1").agent()
    agent.decide(scene(a=10, b=12))
    for bad, now in ((scene(b=1, a=None), 1), (scene(b=1), float("nan"))):
        with pytest.raises(CunningError):
            agent.decide(bad, now=now)
    assert agent.decide(scene(a=12, b=10)).target["id"] == "a"
