"""The hunt against the game's own figures. Its numbers and `hunt/manual` are pinned: a change needs a reason."""

import numpy as np
import pytest

import cunning
from cunning.base.kernel.records import assign
from cunning.lab.match.match import play_match
from cunning.worlds.catalog import find_contest
from cunning.worlds.conformance import faults_of
from cunning.worlds.contract import Command, Seeding
from cunning.worlds.hunt.manifest import ActionCode
from cunning.worlds.hunt.players import max_sp

TAME = "hp=1000000, attack=[0, 0], defence=0, vit=0, hit=0, flee=0, exp=0, attack_ms=1000000, walk_ms=200"


@pytest.fixture
def hunt(write):
    """One pair, and the first monster beside its knight."""

    def hunt(ground="", team="hunt/untrained", seed=0, stock=None):
        if stock:
            ground += "\n" + find_contest([team], stock)[1].inputs["map.toml"].decode().split("told = false\n")[1]
        teams, world = find_contest([team], str(write("ground.toml", f"pairs = 1\nmonsters = 1\nside = 3\n{ground}")))
        fight = world.matchup(*teams).fight()
        fight.reset(Seeding(seed, False))
        return fight, fight.state.pairs[0]

    return hunt


def cast(fight, action, target=None, ticks=50):
    fight.step({0: Command(action, target)})
    fight.step({0: Command()}, ticks)


@pytest.mark.parametrize(
    ("ground", "is_buffed", "seconds", "lost"),
    [("hodes", False, 11, 380), ("sandmen", False, 20, 1040), ("orcs", False, 42, 9600), ("orcs", True, 30, 6900)],
)
def test_a_knight_against_one_monster_fares_as_the_formulas_say(hunt, ground, is_buffed, seconds, lost):
    fight, pair = hunt("respawn_seconds = 1000", stock=ground)
    times, wounds = [], []
    for seed in range(12):
        fight.reset(Seeding(seed, False))
        pair.priest.x = -100
        for code in (ActionCode.BLESSING, ActionCode.INCREASE_AGI) * is_buffed:
            pair.knight.levels[code], pair.knight.ends[code] = 10, 10**9
        while not pair.knight.exp:
            pair.knight.hp = 5316
            fight.step({0: Command()}, 5)
        times.append(fight.state.now / 1000)
        wounds.append(pair.knight.damage_suffered)
    assert np.mean(times) == pytest.approx(seconds, rel=0.08)
    assert np.mean(wounds) == pytest.approx(lost, rel=0.2 if ground == "hodes" else 0.1)


def test_heal_its_cost_and_its_smart_level(hunt):
    fight, pair = hunt(f"monster = {{ {TAME} }}")
    assert (pair.priest.hp, pair.priest.sp, pair.knight.hp, pair.knight.sp) == (2628, 959, 5316, 207)
    for action, wounds, healed, cost in [("Heal", 3000, 1512, 40), ("Heal(level smart)", 400, 400, 19)]:
        assign(pair, healing_done=0, sp_spent=0)
        pair.knight.hp = 5316 - wounds
        cast(fight, action, "knight", 10)
        assert (pair.healing_done, pair.sp_spent) == (pytest.approx(healed, abs=1), cost)
    cast(fight, "Blessing")
    pair.knight.hp, pair.healing_done = 100, 0
    cast(fight, "Heal", "knight")
    assert pair.healing_done == 1596 and max_sp(pair.priest) == 1012


@pytest.mark.parametrize(
    ("action", "casting", "lasts"),
    [("Blessing(level 3)", 0, 100), ("Kyrie", 1.5, 120), ("Magnificat", 2.9, 90), ("Angelus(level 2)", 0.4, 60)],
)
def test_a_status_comes_after_its_cast_and_lasts_its_time(hunt, action, casting, lasts):
    fight, pair = hunt(f"monster = {{ {TAME} }}")
    code, held = ActionCode[action.partition("(")[0].upper()], []
    for tick in range(1300):
        fight.step({0: Command(None if tick else action)})
        held.append(bool(pair.priest.levels[code]))
    assert held.index(True) / 10 == casting and sum(held) / 10 == pytest.approx(lasts, abs=0.6)
    assert (pair.knight.ends[code] > 0) == (code in (ActionCode.MAGNIFICAT, ActionCode.ANGELUS))


@pytest.mark.parametrize(("action", "gained"), [(None, 5 * 23 + 4 * 49), ("Sit", 10 * 23 + 4 * 49)])
def test_sp_comes_back_in_forty_seconds(hunt, action, gained):
    fight, pair = hunt(f"monster = {{ {TAME} }}")
    pair.priest.sp = 0
    fight.step({0: Command(action)}, 402)
    assert pair.priest.sp == gained


def test_only_natural_sp_comes_back_in_walking(hunt):
    fight, pair = hunt(f"road = 1000\nmonster = {{ {TAME} }}")
    assign(pair.priest, sp=0, hp=1)
    fight.step({0: Command(heading=(-1, 0))}, 402)
    assert (pair.priest.sp, pair.priest.hp) == (5 * 23, 1) and pair.priest.x == pytest.approx(-40 / 0.15, abs=4)


def test_a_hit_breaks_a_cast_and_kyrie_absorbs_it(hunt):
    fight, pair = hunt()
    pair.knight.x, pair.knight.ready_at = -100, 10**9
    cast(fight, "Magnificat")
    assert pair.sp_spent == 0 < pair.priest.damage_suffered
    assign(pair.priest, shield=10_000, shield_hits=2, damage_suffered=0)
    pair.priest.levels[ActionCode.KYRIE], pair.priest.ends[ActionCode.KYRIE] = 10, 10**9
    fight.step({0: Command()}, 30)
    assert pair.priest.damage_suffered == pair.priest.levels[ActionCode.KYRIE] == 0


def test_the_dead_respawn_in_town_unless_they_are_raised(hunt):
    for action, hp, x in [(None, 1, -200), ("Resurrection", 4252, None)]:
        fight, pair = hunt()
        pair.knight.hp, pair.priest.x = 1, -1
        while not pair.knight.deaths:
            fight.step({0: Command()})
        cast(fight, action, "knight", 0 if action else 45)
        assert pair.knight.hp == hp and x in (None, pair.knight.x) and pair.gemstones == 20 - bool(action)


def test_exp_is_split_only_with_a_priest_in_the_field(hunt):
    for x, shares in [(0, (275, 275)), (-5, (550, 0))]:
        fight, pair = hunt("respawn_seconds = 1000", stock="hodes")
        pair.priest.x = x
        fight.step({0: Command()}, 300)
        assert (pair.knight.exp, pair.priest.exp) == shares


def test_a_knight_rests_from_half_its_health_until_it_is_whole(hunt):
    for hp, rests in [(2659, False), (2658, True)]:
        fight, pair = hunt(stock="hodes")
        pair.knight.hp = hp
        fight.step({}, 850)
        assert (pair.knight.exp == 0 and pair.knight.sitting) == rests
    fight.step({}, 300)
    assert pair.knight.exp > 0


def test_no_two_knights_hunt_one_monster():
    teams, world = find_contest(["hunt/manual"])
    fight = world.matchup(*teams).fight()
    fight.reset(Seeding(1, False))
    while fight.step({}, 100) is None:
        pairs, monsters = fight.state.pairs[:16], fight.state.monsters[:80]
        targets = [pair.knight_target for at, pair in enumerate(pairs) if monsters[pair.knight_target].tagged_by == at]
        assert len(targets) == len(set(targets))
        assert sum(p.knight.aggressives + p.priest.aggressives for p in pairs) == sum(monsters["has_attacked"])


def test_a_scene_makes_the_brain_do_from_outside_what_it_does_within(hunt):
    (inside, within), (outside, without) = (hunt(team="hunt/manual", seed=3) for _ in range(2))
    brain = cunning.load_team("hunt/manual")[0].brain
    within.knight.hp = without.knight.hp = 2000
    decision = brain.decide(outside.observe(0))
    assert (decision.action, decision.arguments, decision.target["id"]) == ("Blessing", {"level": 10}, 0)
    inside.step({})
    outside.step({0: Command("Blessing(level 10)", 0)})
    assert inside.observe(0) == outside.observe(0) and without.sp_spent == 64


def test_the_world_keeps_the_contract(write):
    teams, world = find_contest(["hunt/rules", "hunt/manual"], str(write("short.toml", "minutes = 3\npairs = 4")))
    assert list(faults_of(world.matchup(*teams), teams[0])) == []


@pytest.mark.parametrize(
    ("team", "exp", "deaths"),
    [("manual", 394588.125, 1.5625), ("untrained", 12889.125, 5.3125), ("rules", 383960.25, 3.1875)],
)
def test_two_periods_are_as_pinned(team, exp, deaths):
    teams, world = find_contest([f"hunt/{team}"])
    measures = play_match(world.matchup(*teams), fights=2, seed=1).measures
    assert (measures["exp_per_hour"], measures["deaths"]) == (exp, deaths)
