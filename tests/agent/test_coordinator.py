import json
import sys
import tracemalloc
from pathlib import Path

import pytest

import cunning

LEADER = """
sense health 0..100
  low falling 20 60
IF mean health[friend] IS low AND count[enemy] > 0 THEN retreat
IF health[enemy] = min health[enemy] THEN attack[enemy] WITH 0.5
"""
MEMBER = """
sense objective: attack, retreat
IF TeamTarget[enemy] THEN strike[enemy] WITH 0.9
ALWAYS strike[enemy] WITH 0.5
replace strike WITH run IF objective IS retreat
"""


@pytest.fixture
def folder(write):
    write("pack/leader.brain", LEADER)
    write("pack/member.brain", MEMBER)
    return write("pack/team.toml", 'coordinator = "leader.brain"\n' + '[[member]]\nbrain = "member.brain"\n' * 2).parent


def group(*healths, **ids):
    return [{"health": health} for health in healths] + [{"id": name, "health": health} for name, health in ids.items()]


@pytest.mark.parametrize(
    ("condition", "truth"),
    [
        ("mean hp[foe] IS low", 0.5),
        ("min hp[foe] IS low", 1),
        ("maximum hp[foe] IS NOT low", 1),
        ("hp < max hp[foe] AND mean hp[foe] = 50", 1),  # each is clamped before the mean
        ("mean hp[ghost] IS NOT low OR min hp[ghost] < 5 OR hp != max hp[ghost]", 0),
    ],
)
def test_aggregates(brain, condition, truth):
    scene = {"self": {"hp": 1}, "foe": [{"hp": 0}, {"hp": 50}, {"hp": 900}]}
    decision = brain(f"sense hp 0..100\n low falling 0 100\nIF {condition} THEN go").decide(scene)
    assert (decision.score or 0) == truth and "hp" in decision.explain()


def test_an_aggregate_needs_the_sense_of_every_object_and_explains_its_value(brain):
    judge = brain("IF mean hp[foe] > 2 THEN go")
    assert "(mean hp is 2.5)" in judge.decide({"self": {}, "foe": [{"hp": 2}, {"hp": 3}]}).explain()
    with pytest.raises(cunning.CunningError, match=r"'hp' of foe\[1\] is missing"):
        judge.decide({"self": {}, "foe": [{"hp": 2}, {}]})


def test_the_first_usable_replacement_holds_and_is_not_replaced_again(brain):
    text = (
        "ALWAYS heal(level 3)\nreplace heal WITH pray IF cursed\nreplace ANY WITH rest IF tired\nreplace pray WITH sing"
    )

    def action(**senses):
        return brain(text).decide({"self": {"cursed": False, "tired": False} | senses}).action

    assert [action(), action(cursed=True, tired=True), action(tired=True)] == ["heal", "pray", "rest"]
    assert action(cursed=True, unusable={"pray": "mute"}) == "heal"


def test_members_hear_the_objective_and_the_target_until_the_next_orders(folder):
    pack = cunning.load_team(folder)
    reordered = {"self": {}, "enemy": group(orc=80, elf=50, imp=10)}

    def chosen():
        return {(decision.action, decision.target["id"]) for decision in (member.decide(reordered) for member in pack)}

    assert chosen() == {("strike", "orc")}
    assert pack.coordinate({"friend": group(90, 70), "enemy": group(imp=10, orc=80)}).action == "attack"
    assert chosen() == chosen() == {("strike", "imp")}
    pack.coordinate({"friend": group(10, 20), "enemy": group(imp=10)})
    assert chosen() == {("run", "orc")}
    assert pack.coordinate(None) is None and chosen() == {("strike", "orc")}
    pack.coordinate({"friend": group(10), "enemy": group(imp=10)})
    pack.finish(1)
    assert chosen() == {("strike", "orc")}


def test_a_target_without_an_id_is_the_same_object_or_else_the_same_place(folder):
    pack, enemies = cunning.load_team(folder), group(80, 70, 10)
    pack.coordinate({"enemy": enemies})
    assert pack[0].decide({"self": {}, "enemy": enemies[1:]}).target is enemies[2]
    assert pack[0].decide({"self": {}, "enemy": group(80, 70, 10)}).target == {"health": 10}
    assert pack[0].decide({"self": {}, "enemy": [*enemies[:2], {"health": 99}]}).target is enemies[0]  # it has died


def test_an_objective_renamed_in_play_is_warned_of_once(folder, write, caplog):
    pack = cunning.load_team(folder)
    write("pack/leader.brain", LEADER.replace("retreat", "flee"))
    pack.coordinator.brain.reload()
    pack.coordinate({"enemy": group(5)})
    for member in pack:
        member.decide({"self": {}})
    assert len(caplog.messages) == 1 and "unknown objective 'retreat'" in caplog.text


def test_a_squad_saves_its_coordinator_too(folder):
    pack, other = (cunning.load_team(folder, learn=True) for _ in range(2))
    for fight in range(5):
        pack.coordinate({"enemy": group(5)})
        pack.finish(fight % 2)
    assert not other.load("ada")
    pack.save("ada")
    assert (
        other.load("ada")
        and other.coordinator.weights == pack.coordinator.weights != cunning.load_team(folder).coordinator.weights
    )


def test_a_case_can_expect_the_objective(folder, write, cli):
    case = "[[case]]\nscene = {{ self = {{ health = 5 }}, enemy = [{{ health = 9 }}] }}\nexpect = {{ {} }}\n"
    cases = write("c.cases.toml", case.format('objective = "retreat"') + case.format('objective = "attack"'))
    assert cli("test", folder, cases, "--json", status=1)["passed"] == 1
    assert len(cli("test", folder, write("c.cases.toml", case.format("mood = 1")), "--json", status=2)["errors"]) == 1


def test_the_leader_counts_among_its_friends_once(folder):
    pack, leader = cunning.load_team(folder), {"id": 1, "health": 0}
    for friends in (group(60), [leader, *group(60)], [dict(leader), *group(60)]):
        assert (
            "(mean health is 30)" in pack.coordinate({"self": leader, "friend": friends, "enemy": group(5)}).explain()
        )


def test_orders_keep_no_earlier_orders_alive(folder):
    pack, scene = cunning.load_team(folder), {"friend": group(90), "enemy": group(5)}
    pack.coordinate(scene)
    tracemalloc.start()
    for _ in range(3000):
        pack.coordinate(scene)
    held = tracemalloc.get_traced_memory()[0]
    tracemalloc.stop()
    assert held < 100 * sys.getsizeof(scene) + 200_000


def test_explain_shows_the_coordinators_part(folder, write, cli):
    write("s.json", json.dumps({"self": {"health": 10}, "friend": group(30), "enemy": group(50)}))
    told = cli("explain", folder, "s.json", "--member", 2).stdout
    assert "so strike, which line 5 replaces with run, as objective[self] IS retreat" in told
    assert "The coordinator:\n  retreat on self" in told and "(mean health is 20)" in told
    assert cli("explain", "pack/member.brain", "s.json", "--json")["coordinator"]["action"] == "retreat"
    assert "(mean health is 20)" in cli("explain", "pack/leader.brain", "s.json").stdout
    write("own.json", json.dumps({"self": {"objective": "none"}, "enemy": [{"TeamTarget": False}]}))
    assert cli("explain", folder, "own.json", "--json")["action"] == "strike"
    assert "no member 3" in cli("explain", folder, "s.json", "--member", 3, status=2).stderr


def test_check_holds_members_to_the_coordinators_objectives(folder, write, check):
    assert check(name="pack") == ([], [])
    write("alone/team.toml", '[[member]]\nbrain = "../pack/member.brain"')
    assert "this team names no coordinator" in check(name="alone")[1][0]
    write("pack/leader.brain", LEADER + "\nALWAYS retreet WITH 0.1\n")
    for name in ("pack", "pack/leader.brain"):
        assert "no member declares the objective 'retreet'; did you mean 'retreat'?" in check(name=name)[1][0]
    write("pack/leader.brain", LEADER)
    write("pack/member.brain", MEMBER.replace("retreat", "retraet").replace("replace strike", "replace strik"))
    for name in ("pack", "pack/member.brain"):
        assert "member.brain:2:26: unknown objective 'retraet'; did you mean 'retreat'?" in check(name=name)[0][0]
    assert "never replaced; did you mean 'strike'?" in check(Path("pack/member.brain").read_text())[1][0]
    write("pack/member.brain", "IF objective > 1 THEN go")
    assert "declare it as in 'sense objective:" in check(name="pack")[0][0]
    Path("pack/leader.brain").unlink()
    assert "team.toml:1:1: cannot read the brain" in check(name="pack")[0][0]


GAME = """
import random
def fight(a, b, seed):
    enemies = [{"health": random.Random(seed + n).randint(1, 99)} for n in range(3)]
    a.coordinate({"friend": [{"health": 25}], "enemy": enemies})
    assert b.coordinate({}) is None
    b[0].decide({"self": {}})
    return 1 if a[0].decide({"self": {}, "enemy": enemies}).action == "strike" else -1
"""


def test_train_learns_a_coordinator_in_a_users_game_and_leaves_locked_members_alone(folder, write, cli):
    write("pack/team.toml", Path("pack/team.toml").read_text().replace('member.brain"', 'member.brain"\nlocked = true'))
    game = ("--against", write("b.brain", "ALWAYS wait"), "--world", write("game.py", GAME), "--jobs", 1)
    result = cli("train", folder, *game, "--fights", 200, "--judge-fights", 30, "--out", "run", "--json")
    assert (result["before"]["wins"], result["after"]["wins"], result["warnings"]) == (0, 30, [])
    assert Path("run/member.brain").read_text() == MEMBER
    assert cunning.load_team("run").coordinate({"friend": group(25), "enemy": group(5)}).action == "attack"


def test_a_game_that_never_coordinates_gets_a_warning(folder):
    with pytest.raises(cunning.CunningError, match=r"never asked the coordinator of pack; call a.coordinate"):
        cunning.check_world(lambda a, b, seed: {"x": a[0].decide({"self": {}, "enemy": [{}]}).score + seed}, folder)
