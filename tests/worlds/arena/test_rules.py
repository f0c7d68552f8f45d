"""Each rule of the game, against the fact sheet's figures."""

import math

import pytest
from hypothesis import given
from hypothesis import strategies as st
from worlds.arena.sparring import Sparring

from cunning.base.kernel.jit import jit
from cunning.worlds.arena.auras import apply_aura
from cunning.worlds.arena.vitals import apply_damage
from cunning.worlds.contract import Command


def test_a_cast_lands_and_is_paid_for_at_its_end():
    s = Sparring("Priest", "Dummy")
    s.units[0].health = 1000
    s.use(0, "GreaterHeal", then=2.4)
    assert (s.me(0)["Casting"], s.me(0)["Mana"], s.units[0].health) == (True, 125_000, 1000)
    s.wait(0.1)
    assert (s.me(0)["Casting"], s.me(0)["Mana"], s.units[0].health) == (False, 125_000 - 5550 + 55, 19_200)


def test_moving_cancels_a_cast():
    s = Sparring("Priest", "Dummy")
    s.use(0, "FlashHeal")
    s.fight.step({0: Command(heading=(0, 1))})
    assert (s.me(0)["Casting"], s.me(0)["y"]) == (False, pytest.approx(0.7))


def test_a_channel_pulses_three_times():
    s = Sparring("Priest", "Dummy")
    s.units[0].health = 1000
    s.use(0, "Penance")
    seen = []
    for _ in range(4):
        seen.append(s.units[0].health - 1000)
        s.wait(1)
    assert seen == [6050, 12_100, 18_150, 18_150]


def test_the_global_cooldown_delays_only_what_is_on_it():
    s = Sparring("Hunter", "Dummy", apart=20)
    times = []
    for action in ("ArcaneShot", "RapidFire", "ChimeraShot", "ChimeraShot"):
        s.use(0, action, 1)
        times.append(s.now)
    assert times == [0.1, 0.2, 1.1, 11.1]
    assert s.me(0)["unusable"]["ChimeraShot"] == "on cooldown"


def test_combo_points_build_on_one_target_and_a_finisher_spends_them():
    s = Sparring("Druid", "Dummy Dummy")
    assert s.view(0, 1)["immune"]["Rip"] == "no combo points on it"
    s.use(0, "Rake", 2)
    for _ in range(6):
        s.use(0, "Mangle", 1)
    assert (s.view(0, 1)["ComboPoints"], s.view(0, 2)["ComboPoints"]) == (5, 0)
    s.use(0, "Rip", 1)
    before = s.lost(1)
    assert (s.view(0, 1)["ComboPoints"], s.me(0)["PredatorsSwiftness"]) == (0, True)
    s.wait(20)
    assert s.lost(1) - before == pytest.approx(8 * 2240 * 1.3, abs=8)


def test_predators_swiftness_makes_one_spell_instant_and_free():
    s = Sparring("Druid", "Dummy")
    s.units[0].combo_points, s.units[0].combo_target = 5, 1
    s.use(0, "Rip", 1)
    s.use(0, "Cyclone", 1)
    me = s.me(0)
    assert (s.me(1)["Cyclone"], me["Form"], me["Mana"], me["PredatorsSwiftness"]) == (True, "Caster", 21_000, False)
    assert s.view(0, 1)["immune"]["Rake"] == "untouchable"


def test_micro_management_shifts_form_closes_in_and_gets_behind():
    s = Sparring("Druid", "Hunter", apart=30)
    s.units[1].facing_x = -1
    s.use(0, "Shred", 1)
    assert s.me(0)["x"] > s.me(1)["x"]
    s.use(1, "WingClip", 0)
    s.use(0, "Bash", 1)
    me = s.me(0)
    assert (me["Form"], me["WingClip"], round(s.units[0].max_health, -3), s.me(1)["Bash"]) == (
        "Bear",
        False,
        175_000,
        True,
    )


def test_stealth_is_seen_only_from_the_front_and_close_and_ends_on_attack():
    s = Sparring("Druid", "Priest")
    assert s.me(0)["unusable"]["Pounce"] == "not in stealth"
    s.use(0, "Prowl")
    assert s.view(1, 0) is None
    s.units[1].facing_x = -1
    assert s.view(1, 0) is not None
    s.units[1].x = 7
    assert s.view(1, 0) is None
    s.use(0, "Pounce", 1)
    assert not s.me(0)["Prowl"]
    assert s.lasts(1, "Controlled") == 4


def test_an_interrupt_locks_one_school_for_four_seconds():
    s = Sparring("Druid", "Priest", apart=12)
    s.use(1, "GreaterHeal")
    s.use(0, "SkullBash", 1, then=3.8)
    barred = s.me(1)["unusable"]
    assert (s.me(1)["Casting"], barred["FlashHeal"], "ManaBurn" in barred) == (False, "school locked", False)
    s.wait(0.1)
    assert "FlashHeal" not in s.me(1)["unusable"]


def test_control_diminishes_to_immunity_and_resets():
    s = Sparring("Druid", "Dummy")
    durations = []
    for _ in range(3):
        s.use(0, "EntanglingRoots", 1, then=1.7)
        durations.append(s.lasts(1, "EntanglingRoots"))
    assert durations == [8, 4, 2]
    s.wait(14.9)
    assert s.view(0, 1)["immune"]["EntanglingRoots"] == "diminished to immunity"
    assert s.view(0, 1)["StunDR"] == 0
    s.wait(0.1)
    assert s.view(0, 1)["RootDR"] == 0


def test_damage_breaks_some_control_and_a_dispel_frees_a_friend():
    s = Sparring("Hunter", "Druid Priest", apart=15)
    s.use(0, "ScatterShot", 1)
    assert s.me(1)["Controlled"] and not s.me(1)["Dispellable"]
    assert "Barkskin()" not in s.me(1)["unusable"] and s.me(1)["unusable"]["Rake"] == "out of control"
    s.use(0, "ArcaneShot", 1)
    assert not s.me(1)["Controlled"]
    s.use(0, "ScareBeast", 1, then=2)
    assert s.me(1)["Controlled"] and (s.me(1)["x"], s.me(1)["y"]) != (15, 0)
    s.use(2, "DispelMagic", 1)
    assert not s.me(1)["Controlled"]


@pytest.mark.parametrize(("runs", "frozen"), [(False, True), (True, False)])
def test_a_trap_arms_on_the_ground_and_can_be_left_behind(runs, frozen):
    s = Sparring("Hunter", "Priest", apart=20)
    s.use(0, "FreezingTrap", 1)
    assert (len(s.fight.observe(1)["trap"]), s.fight.observe(0)["trap"]) == (1, [])
    for _ in range(20):
        s.fight.step({1: Command(heading=(0, runs))})
    assert s.me(1)["FreezingTrap"] == frozen


def test_a_shield_absorbs_bars_another_and_mending_jumps():
    s = Sparring("Priest Hunter", "Hunter", apart=20)
    s.use(0, "PowerWordShield", 1)
    s.use(2, "ChimeraShot", 1, then=3)
    assert (s.lost(1), s.view(0, 1)["immune"]["PowerWordShield"]) == (0, "barred by an aura")
    assert s.me(1)["DamageTaken"] == pytest.approx(100 * 10_900 / 150_000 / 4)
    s.use(0, "PrayerOfMending", 0)
    s.use(2, "ArcaneShot", 0)
    assert (s.lost(0), s.me(0)["PrayerOfMending"], s.me(1)["PrayerOfMending"]) == (0, False, True)


def test_each_caster_has_its_own_sting():
    s = Sparring("Hunter Hunter", "Dummy", apart=20)
    s.use(0, "SerpentSting", 2)
    assert (s.view(0, 2)["SerpentSting"], s.view(1, 2)["SerpentSting"]) == (True, False)
    s.use(1, "SerpentSting", 2, then=20)
    assert s.lost(2) == 2 * 5 * 1000


def test_a_pillar_blocks_a_shot_until_the_hunter_has_walked_round():
    s = Sparring("Hunter", "Dummy", map_name="pillars")
    s.units[0].x, s.units[0].y, s.units[1].x, s.units[1].y = 8, 14, 20, 14
    assert not s.view(0, 1)["InSight"]
    s.use(0, "ArcaneShot", 1)
    assert s.now > 0.5 and s.view(0, 1)["InSight"] and s.lost(1) == 3900


@pytest.mark.parametrize(("from_behind", "dodged"), [(False, 0.2), (True, 0)])
def test_dodges_and_critical_hits_come_at_their_rates(from_behind, dodged):
    s = Sparring("Druid", "Druid", lucky=True)
    s.units[1].facing_x = 1 if from_behind else -1
    hits = []
    for _ in range(1500):
        s.units[1].health, s.units[0].gcd_until = s.units[1].max_health, 0
        s.set(0, "energy", 100)
        s.use(0, "Mangle", 1)
        hits.append(round(s.lost(1) / 4400))
    assert hits.count(0) / 1500 == pytest.approx(dodged, abs=0.03)
    assert hits.count(2) / (1500 - hits.count(0)) == pytest.approx(0.3, abs=0.04)


@jit
def put_on(fight, tables, unit, kind):
    return apply_aura(fight, tables, 0, unit, kind, 0)


@jit
def strike(fight, tables, attacker, unit, amount, school):
    apply_damage(fight, tables, attacker, unit, amount, school)


@given(
    st.sets(st.sampled_from(["barkskin", "painsuppression", "faeriefire", "mangle", "powerwordshield", "cyclone"])),
    st.sets(st.sampled_from(["tigersfury", "demoralizingroar"])),
    st.lists(st.tuples(st.integers(0, 60_000), st.sampled_from(["physical", "bleed", "nature"])), max_size=5),
)
def test_damage_agrees_with_the_fact_sheets_formulas(on_victim, on_attacker, blows):
    s = Sparring("Druid", "Hunter")
    for unit, auras in ((s.units[0], on_attacker), (s.units[1], on_victim)):
        for name in auras:
            put_on(s.fight.state, s.fight.tables, unit, list(s.data.auras).index(name))
    health, shield = 150_000, 24_000 * ("powerwordshield" in on_victim)
    for amount, school in blows:
        strike(s.fight.state, s.fight.tables, s.units[0], s.units[1], float(amount), list(s.data.schools).index(school))
        factors = {"barkskin": 0.8, "painsuppression": 0.6, "cyclone": 0}
        if school != "nature":
            factors |= {"tigersfury": 1.15, "demoralizingroar": 0.9, "mangle": 1.3 if school == "bleed" else 1}
        damage = amount * math.prod(factors.get(name, 1) for name in on_victim | on_attacker)
        if school == "physical":
            damage *= 26_070 / (26_070 + 17_380 * (0.88 if "faeriefire" in on_victim else 1)) / 0.65
        health, shield = max(health - max(damage - shield, 0), 0), max(shield - damage, 0)
        assert s.units[1].health == pytest.approx(health, abs=len(blows) + 1)


def test_an_aura_that_is_named_as_an_axis_keeps_its_name(write, check):
    write("mine/sleep.toml", 'class = "Priest"\n[auras]\nZ = { duration = 8 }')
    write("mine/priest.brain", "IF Z[enemy] AND x[enemy] > 0 THEN Renew[self]")
    write("mine/team.toml", 'world = "arena"\ndata = ["sleep.toml"]\n[[member]]\nbrain = "priest.brain"')
    assert check(name="mine") == ([], [])
