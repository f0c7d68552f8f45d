import pytest

from cunning.worlds.catalog import stock_teams

SENSES = "sense hp 0..100\n low falling 20 50\n mid triangle 20 50 80\n high rising 50 80\nsense role: a, b\n"


@pytest.mark.parametrize(
    ("rules", "told"),
    [
        ("IF hp IS low AND hp > 60 THEN x\nOTHERWISE z", "6:1: warning: this rule can never win"),
        ("IF role IS a AND role IS b THEN x", "cannot hold together"),
        ("IF hp > 100 THEN x", "holds nowhere"),
        ("IF hp IS low THEN x\nIF HP[self] IS low THEN X", "7:1: warning: this rule can never win: the rule at line 6"),
        (
            "IF hp IS low AND role IS a THEN x WITH 0.4\nIF hp IS low THEN x WITH 0.5",
            "6:1: warning: this rule can never",
        ),
        ("IF hp IS low THEN x\nIF hp IS low THEN y WITH 0.5", "can never win while x is usable"),
        ("IF hp < 10 THEN x\nIF hp IS high THEN y", "gap in hp: no rule on it fires from 10 to 50"),
        ("ALWAYS atack\nbehavior attack\n hit", "unused behavior 'attack': did you mean it where a rule says 'atack'?"),
        ("IF x THEN atack\nIF y THEN attack\nbehavior attack\n hit", "6:11: warning: 'atack' is no behavior"),
        ("IF roles THEN x", "the sense 'roles' is not declared; did you mean 'role'?"),
        ("IF hp[enemy] < 9 AND role[enemey] IS a THEN x[enemy]", "did you mean 'enemy'?"),
    ],
)
def test_a_warning(check, rules, told):
    errors, (warning,) = check(SENSES + rules)
    assert not errors
    assert told in warning


@pytest.mark.parametrize(
    "rules",
    [
        "IF hp IS low THEN x",
        "IF hp IS low THEN x\nIF hp IS high THEN y\nOTHERWISE z",
        "IF hp IS low THEN x\nIF hp IS NOT low THEN y",
        "IF hp IS low THEN x\nIF hp IS high THEN y\nIF role IS a THEN z",
        "IF hp <= 50 THEN x\nIF hp IS high THEN y",
        "IF hp[enemy] IS low AND hp[enemy1] IS high THEN x[enemy]\nOTHERWISE z",
        "IF hp IS low THEN x\nIF hp IS low THEN y WITH 0.5\nbehavior x\n hit IF armed",
        "IF hp IS low THEN x\nIF hp IS low THEN y\nvariety 0.1",
    ],
)
def test_no_warning(check, rules):
    assert check(SENSES + rules) == ([], [])


@pytest.mark.parametrize("team", stock_teams())
def test_stock_teams_and_their_copies_give_none(cli, check, tmp_path, team):
    cli("new", team, "copy")
    files = [*tmp_path.glob("copy/*"), *stock_teams()[team].glob("*.brain")]
    assert {str(name): found for name in (team, *files) if (found := check(name=str(name))) != ([], [])} == {}


def test_a_behavior_among_anothers_actions_is_said_to_be_no_call(check):
    text = (
        "IF hurt THEN escape\nALWAYS fight WITH 0.5\nbehavior escape\n  run\nbehavior fight\n  escape IF tired\n  fight"
    )
    (warning,) = check(text)[1]
    assert warning.startswith("test.brain:6:3: warning: 'escape' is a behavior, but here it is handed to the game")
    assert check(f"actions: run, fight, escape\n{text}") == ([], [])
    assert "that is a behavior; write 'do escape'" in check(f"actions: run, fight\n{text}")[0][0]
