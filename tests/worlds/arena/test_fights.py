import csv
import re
import shutil
from pathlib import Path

import numpy as np
import pytest
from folders import SAMPLES
from hypothesis import given, settings
from hypothesis import strategies as st

import cunning
from cunning.lab.match.match import play_match
from cunning.mind.think import think
from cunning.worlds.arena import loop
from cunning.worlds.catalog import find_contest, stock_teams
from cunning.worlds.contract import Command, Seeding

SAMPLE = SAMPLES / "team-1"


def matchup(first, second="arena/expert", map_name=None):
    teams, world = find_contest([first, second], map_name)
    return world.matchup(*teams)


def team_of(name, *kinds):
    brains = stock_teams()["arena/expert"].as_posix()
    Path(name).mkdir(exist_ok=True)
    members = "".join(f'[[member]]\nbrain = "{brains}/{kind}.brain"\n' for kind in kinds)
    Path(name, "team.toml").write_text(f'world = "arena"\n{members}')
    return name


def test_the_experts_fights_are_calibrated():
    mirror = matchup("arena/expert")
    results = [mirror.play(Seeding(seed, False)) for seed in range(160)]
    outcomes = [result.outcome for result in results]
    assert 90 <= np.mean([result.seconds for result in results]) <= 240
    assert outcomes.count(0) < 8
    assert abs(sum(outcomes)) < 3 * 160**0.5


def test_the_experts_clearly_beat_random():
    assert play_match(matchup("arena/expert", "arena/random"), 40, seed=0).score.interval[0] > 0.8


@pytest.mark.parametrize(("team", "column"), [("expert", 1), ("no-fields", 1), ("published", 2), ("unweighted", None)])
def test_the_stock_rules_are_appendix_a(shared, team, column):
    rows = list(csv.reader((shared / "arena" / "rules.tsv").open(), delimiter="\t"))[1:]
    (found, _), _ = find_contest([f"arena/{team}", "arena/dummy"])
    rules = {
        name: [(r.text, r.weight) for r in found.all_rules if r.source.stem == name]
        for name in ("hunter", "priest", "druid")
    }
    assert [rule for each in rules.values() for rule in each] == [
        (row[4], float(row[column]) if column else 1) for row in rows
    ]


def test_the_druids_behaviors_are_appendix_b(shared):
    rows = list(csv.DictReader((shared / "arena" / "behaviors.tsv").open(), delimiter="\t"))
    (team, _), _ = find_contest(["arena/expert", "arena/dummy"])
    steps = [(b.name.text, step) for b in team.brains[0].behaviors.values() for step in b.steps]
    for (behavior, step), row in zip(steps, rows, strict=True):
        assert (behavior, step.action.name.text) == (row["behavior"], re.sub(r"\(.*|\W", "", row["action"]))
        clauses = len(getattr(step.precondition, "operands", [step.precondition]))
        assert clauses == row["preconditions"].count("=")


def test_members_driven_from_outside_by_the_same_brains_fight_the_same_fight():
    """So `observe` tells a brain in Python all that the compiled loop tells it."""
    both, seeding = matchup("arena/expert", map_name="pillars"), Seeding(3, True)
    brains = [cunning.load(model.path) for model in both.lineup.teams[0].brains]
    driven, left_alone = both.fight(), both.fight()
    driven.reset(seeding)
    left_alone.reset(seeding)
    for _ in range(700):
        commands = {}
        for member, brain in enumerate(brains):
            decision = brain.decide(driven.observe(member))
            form = "".join(f"(form {value})" for value in decision.arguments.values())
            commands[member] = Command(decision.action + form, decision.target["id"]) if decision.action else Command()
        driven.step(commands)
        left_alone.step({})
    assert driven.state.units["damage_suffered"].sum() > 100_000
    assert driven.state.units[["x", "y", "health"]].tolist() == left_alone.state.units[["x", "y", "health"]].tolist()
    while (result := left_alone.step({})) is None:
        pass
    assert result.measures == both.play(seeding).measures


@settings(max_examples=2)
@given(st.integers(0, 2**62), st.sampled_from(["arena/random", "arena/scripted"]))
def test_the_compiled_loop_agrees_with_plain_python_tick_by_tick(seed, team):
    compiled, plain = (matchup(team, map_name="pillars").fight() for _ in range(2))
    for fight in (compiled, plain):
        fight.reset(Seeding(seed, False))
        for _ in range(100):
            fight.step({})
    for _ in range(30):
        compiled.step({})
        with np.errstate(over="ignore"), pytest.MonkeyPatch.context() as patch:
            patch.setattr("cunning.worlds.arena.matchup.advance", loop.advance.py_func)
            patch.setattr(loop, "observe", loop.observe.py_func)
            patch.setattr("cunning.worlds.compiled.turn.think", think.py_func)
            plain.step({})
        for field in ("x", "y", "health", "resources"):
            assert plain.state.units[field] == pytest.approx(compiled.state.units[field])


kinds = st.lists(st.sampled_from(["druid", "hunter", "priest"]), min_size=1, max_size=5)


@settings(max_examples=6)
@given(kinds, kinds, st.integers(0, 1000))
def test_any_line_up_keeps_to_the_rules(ours, theirs, seed):
    both = matchup(team_of("ours", *ours), team_of("theirs", *theirs), "pillars")
    fight, result = both.fight(), None
    fight.reset(Seeding(seed, False))
    units = fight.state.units[: len(ours) + len(theirs)]
    while result is None:
        result = fight.step({})
        if fight.state.now % 10 == 0:
            assert ((units["health"] > 0) == units["alive"]).all() and (
                units["health"] <= units["max_health"] + 1e-6
            ).all()
            assert (units["resources"] >= 0).all() and (np.hypot(units["x"], units["y"]) <= 45 + 1e-6).all()
            assert (np.hypot(abs(units["x"]) - 14, abs(units["y"]) - 14) >= 4).all()
    standing = [units["alive"][units["side"] == side].any() for side in (0, 1)]
    assert result.outcome == int(standing[0]) - int(standing[1])


def test_fields_keep_a_character_away_and_off_a_trap(write):
    shy = write("shy.brain", "IF Health < 0 THEN Renew\nsteer away from trap radius 3 spread 4")
    trapper = write("trapper/t.brain", "ALWAYS FreezingTrap[enemy]").with_name("team.toml")
    trapper.write_text('world = "arena"\n[[member]]\nbrain = "t.brain"')

    def seconds_frozen():
        fight = matchup(str(shy), "trapper").fight()
        fight.reset(Seeding(0, False))
        return sum(fight.step({}) is None and fight.state.units[0].condition.disabled for _ in range(200)) / 10

    assert seconds_frozen() == 0
    shy.write_text("IF Health < 0 THEN Renew")
    assert seconds_frozen() == 8


def test_one_behavior_on_the_dummy(cli):
    cli("new", "arena/expert", "mine")
    result = cli("match", "mine/druid.brain", "arena/dummy", "--behavior", "defensive", "--fights", 2, "--json")
    assert set(result["actions"]) == {"FaerieFire", "DemoralizingRoar", "Mangle", "Lacerate"}
    assert (result["wins"], result["measures"]["damage_taken"]) == (2, 0)


def test_a_new_class_needs_no_code(cli):
    assert cli("match", SAMPLE / "warrior.brain", "arena/dummy", "--fights", 1, "--json")["actions"]["Cleave"] > 10
    assert set(cli("match", SAMPLE, "arena/expert", "--fights", 4, "--json")["actions"]) == {"Rush", "Cleave"}
    round_a_pillar = cli("match", SAMPLE, SAMPLE, "--map", SAMPLE / "yard.toml", "--fights", 1, "--json")
    assert round_a_pillar["measures"]["damage_done"] > 160_000


@pytest.mark.parametrize(
    ("file", "old", "new", "output"),
    [
        (
            "warrior.toml",
            'apply = "Winded"',
            'apply = "Windid"',
            "warrior.toml:21:1: unknown aura 'Windid'; did you mean 'Winded'?",
        ),
        ("warrior.toml", "cooldown", "cooldwn", "warrior.toml:16:1: unknown key 'cooldwn'; did you mean 'cooldown'?"),
        ("warrior.toml", "health = 160000", "health = -1", "warrior.toml:6:1: health: it should be greater"),
        ("warrior.toml", "abilities.Cleave", "abilities.Rake", "the ability 'Rake' already exists"),
        ("warrior.toml", "Winded", "Health", "already has a sense named 'Health'"),
        ("warrior.toml", '"Melee"', '"Mele"', "warrior.toml:5:1: unknown role 'Mele'; did you mean 'Melee'?"),
        (
            "warrior.toml",
            "cost = { Rage = 20 }",
            "cost = { Rage = 200 }",
            "costs more Rage than the class can ever have",
        ),
        ("warrior.toml", "cooldown = 15", "cooldown = 1,5", "write a decimal with a point"),
        ("team.toml", '"Warrior"', '"Priest"', "team.toml:6:1: warrior.brain has a Warrior's actions, not a Priest's"),
        ("team.toml", "class =", "data = []\nclass =", "move it above the first [table]"),
        ("warrior.brain", "Cleave", "Shred", "warrior.brain:11:3: unknown action 'Shred'"),
        ("warrior.brain", "Winded", "Windid", "unknown sense 'Windid'; did you mean 'Winded'?"),
        ("warrior.brain", "Health[enemy]", "Health[trap]", "a trap has no Health"),
        ("warrior.brain", "Winded[target]", "Health[foe]", "only [self] and [target]"),
        ("warrior.brain", "DamageDone", "Damage", "did you mean 'DamageDone'?"),
        (
            "team.toml",
            '"Warrior"',
            '"Warior"',
            "team.toml:6:1: unknown character class 'Warior'; did you mean 'Warrior'?",
        ),
        ("team.toml", '"arena"', '"aerna"', "team.toml:2:1: unknown world 'aerna'; did you mean 'arena'?"),
        ("team.toml", '"warrior.brain"', '"gone.brain"', "team.toml:7:1: cannot read the brain"),
        ("team.toml", '"arena"', "arena", "team.toml:2:9: this is not valid TOML"),
        ("team.toml", "\n[[member]]\nbrain", '[[member]]\nclass = "Dummy"\n' * 5 + "brain", "at most 5 members"),
    ],
)
def test_a_mistake_in_a_team(check, file, old, new, output):
    path = Path(shutil.copytree(SAMPLE, "mine"), file)
    path.write_text(path.read_text().replace(old, new))
    errors, _ = check(name="mine")
    assert any(output in error for error in errors), errors
