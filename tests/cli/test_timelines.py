import pytest
from folders import EXAMPLES

BRAIN = """\
memory hits 0
memory mood: calm, cross
WHEN hurt SET hits = hits + 1 / 3, mood = cross
IF hurt THEN sulk
OTHERWISE pay(sum = hits) EVERY 2
sequence sulk
  frown FOR 10
"""
OPENING = """\
[[case]]
name = "sulks"
[[case.timeline]]
scene = { self = { hurt = true } }
expect = { action = "frown", memory = { hits = 0.333, Mood = "Cross" }, ending = false }
[[case.timeline]]
scene = { self = { hurt = false } }
[[case.timeline]]
"""


@pytest.fixture
def run(cli, write):
    return lambda cases, status: cli("test", write("b.brain", BRAIN), write("b.cases.toml", cases), status=status)


def test_the_guard_does_what_its_timeline_says(cli):
    assert cli("test", EXAMPLES / "guard.brain", EXAMPLES / "guard.cases.toml", "--json")["passed"] == 1


def test_each_timeline_has_an_agent_of_its_own(run):
    case = OPENING + 'interrupt = true\nexpect = { arguments = { sum = 0.333 }, ending = "interrupted" }\n'
    case += "[[case.timeline]]\nexpect = { action = false }\n[[case.timeline]]\nexpect = { action = 'pay' }\n"
    assert run(case * 2, 0).stdout == "2 of 2 cases hold.\n"


@pytest.mark.parametrize(
    ("expect", "told"),
    [
        ("action = 'pay'", "expected the action pay, but it is frown"),
        ("memory = { mood = 'calm' }", "expected the memory mood to be calm, but it is cross"),
        ("memory = { hits = 0.334 }", "expected the memory hits to be 0.334, but it is 0.333"),
        ("memory = { hit = 1 }", "this brain has no memory 'hit'; did you mean 'hits'?"),
        ("ending = 'finished'", "expected the ending finished, but it is none"),
    ],
)
def test_the_first_moment_that_differs_is_placed_and_explained(run, expect, told):
    printed = run(f"{OPENING}at = 2.5\nexpect = {{ {expect} }}\n[[case.timeline]]\nexpect = {{ score = 7 }}", 1).stdout
    assert printed.startswith("b.cases.toml:8:") and f"sulks: at 2.5 s, {told}" in printed
    assert "frown FOR 10: 7.5 s left" in printed and "expected the score" not in printed


@pytest.mark.parametrize(
    ("cases", "line", "told"),
    [
        (OPENING + "at = 0.5", 9, "must not go back in time"),
        (OPENING + "at = nan", 9, "at"),
        (OPENING + "expect = { ending = 'done' }", 9, "finished"),
        (OPENING + "scene = { self = {} }", 9, "'hurt' of self is missing"),
        ("[[case]]\n[[case.timeline]]\nexpect = { action = 'pay' }", 2, "needs a 'scene'"),
        ("[[case]]\n[[case.timeline]]\nscene = { self = {} }", 1, "expects nothing"),
        ("[[case]]\nscene = { self = {} }\n[[case.timeline]]\nat = 1", 1, "in each [[case.timeline]]"),
        ("[[case]]\nexpect = { action = 'pay' }", 1, "needs a 'scene', or else a timeline"),
    ],
)
def test_a_faulty_timeline_is_refused_on_its_line(run, cases, line, told):
    error = run(cases, 2).stderr
    assert f"b.cases.toml:{line}:" in error and told in error


def test_a_coordinator_remembers_too(cli, write):
    write("team/team.toml", 'coordinator = "boss.brain"\n[[member]]\nbrain = "hand.brain"')
    write("team/boss.brain", "ALWAYS push EVERY 5\nOTHERWISE hold")
    write("team/hand.brain", "sense objective: push, hold\nIF objective IS push THEN run\nOTHERWISE stand")
    cases = "[[case]]\n[[case.timeline]]\nscene = { self = {} }\n[[case.timeline]]\nexpect = { action = '%s' }"
    assert cli("test", "team", write("a.cases.toml", cases % "stand"), "--json")["passed"] == 1
    assert cli("test", "team/boss.brain", write("a.cases.toml", cases % "hold"), "--json")["passed"] == 1


@pytest.mark.parametrize(("target", "status"), [(0, 1), (1, 0), (2, 1)])
def test_a_target_may_be_a_numeric_id(cli, write, target, status):
    write("ids.brain", "IF gold[wreck] > 0 THEN go[wreck]")
    scene = "scene = { self = {}, wreck = [{ id = 0, gold = 0 }, { id = 1, gold = 5 }] }"
    write("ids.cases.toml", f'[[case]]\nname = "rich"\n{scene}\nexpect = {{ target = {target} }}')
    assert (
        f"expected the target {target}," in cli("test", "ids.brain", "ids.cases.toml", status=status).output
    ) == status
