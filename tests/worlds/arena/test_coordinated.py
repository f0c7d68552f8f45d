from pathlib import Path

import pytest

import cunning
from cunning.worlds.catalog import find_contest
from cunning.worlds.contract import Seeding


def fight_of(first, second="arena/expert"):
    teams, world = find_contest([first, second])
    fight = world.matchup(*teams).fight()
    fight.reset(Seeding(1, False))
    return fight


def test_it_only_adds_rules_that_read_the_coordinator():
    (coordinated, expert), _ = find_contest(["arena/coordinated", "arena/expert"])
    for member, model in zip(coordinated.members, expert.members, strict=True):
        ours, theirs = ([(rule.text, rule.weight) for rule in each.brain.rules] for each in (member, model))
        assert ours[: len(theirs)] == theirs
        assert all("Objective" in text for text, _ in ours[len(theirs) :])


def test_it_beats_the_experts_and_calls_all_three_objectives(cli):
    assert cli("match", "arena/coordinated", "arena/expert", "--fights", 100, "--json")["win_rate"] >= 0.65
    fight, called = fight_of("arena/coordinated", "arena/scripted"), set()
    for seed in range(10):
        fight.reset(Seeding(seed, False))
        while fight.step({}) is None and len(called) < 4:
            called.add(int(fight.state.coordinators[0].objective))
    assert called >= {0, 1, 2}


def test_the_compiled_coordinator_decides_as_the_python_one_does():
    fight, team = fight_of("arena/coordinated"), cunning.load_team("arena/coordinated")
    for _ in range(400):
        decision = team.coordinate(fight.observe(0))
        fight.step({})
        coordinator = fight.state.coordinators[0]
        assert fight.observe(1)["self"]["Objective"] == (decision.action or "none")
        assert coordinator.target == (decision.target["id"] if decision.action in ("Focus", "Burst") else -1)


@pytest.mark.parametrize(("option", "objective"), [("", "Focus"), ("succession = false\n", "none")])
def test_when_the_leader_dies(cli, option, objective):
    cli("new", "arena/coordinated", "mine")
    Path("mine/team.toml").write_text(option + Path("mine/team.toml").read_text())
    fight = fight_of("mine")
    fight.step({})
    fight.state.units[0].alive = False
    fight.step({})
    assert fight.observe(1)["self"]["Objective"] == objective


def test_an_output_drives_a_field(write):
    text = "output haste\n none constant 0\n much constant 1\nIF Health > {} THEN haste IS much\nOTHERWISE Renew\n"
    moved = []
    for threshold in (50, 500):
        fight = fight_of(
            str(write("p.brain", text.format(threshold) + "steer toward centre spread 9 strength haste")), "arena/dummy"
        )
        start = fight.observe(0)["self"]["x"]
        for _ in range(10):
            fight.step({})
        moved.append(abs(fight.observe(0)["self"]["x"] - start))
    assert moved[0] > 5 and moved[1] == 0
