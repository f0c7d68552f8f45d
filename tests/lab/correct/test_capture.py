"""A recorded decision as a case: it reproduces that decision, and its file stays the user's."""

import tomllib
from pathlib import Path

import pytest
from twins.random_brains import random_brain, random_timeline

import cunning
from cunning.agent.case_files import case_text, with_case
from cunning.agent.decider import Decider
from cunning.agent.recording.file import read_replay
from cunning.agent.recording.recorded_decision import RecordedDecisions
from cunning.base.errors import CunningError
from cunning.base.files.text import reading_as
from cunning.lab.correct.capture import Wish, case_from, text_for
from cunning.lab.match.executor import seeding_of
from cunning.worlds.catalog import find_contest
from cunning.worlds.compiled.recorder import FightRecorder


def wish_of(decision):
    return Wish(decision.action.name.text, decision.row)


def assert_reproduced(recording, most):
    """Each case holds in the brain that was recorded, by the same rule and with the same ranking."""
    decisions, deciders, rows = RecordedDecisions(recording), {}, recording.decisions.rows
    acted = (rows["rule"] >= 0).nonzero()[0].tolist()
    for position in acted[:: 1 + len(acted) // most]:
        recorded = decisions.at_position(position)
        if recorded.options:
            continue
        if id(recorded.model) not in deciders:
            deciders[id(recorded.model)] = Decider.of(recorded.model, None)
        result = case_from(text := text_for(recorded, wish_of(recorded), "a")).run(deciders[id(recorded.model)])
        assert (result.differences, result.decision._rule) == ([], recorded.rule), text
        traces = recorded.trace, result.decision._trace
        old, new = ([trace.candidate(at).priority for at in range(trace.candidate_count)] for trace in traces)
        assert old == new, text
    return len(deciders)


def recorded(brain, timeline):
    agent = brain.agent(seed=3)
    with cunning.Recorder("a.replay") as recorder:
        recorder.watch(agent, "A")
        for now, scene in timeline:
            agent.decide(scene, now)
    return read_replay(Path("a.replay"))


@pytest.mark.parametrize(
    "teams",
    [
        ("arena/coordinated", "arena/random"),
        ("brawl/coordinated", "brawl/controller"),
        ("hunt/rules",),
        ("shooter/rules", "shooter/fsm"),
    ],
)
def test_a_case_reproduces_a_built_in_worlds_decision(teams):
    found, world = find_contest(teams)
    recorder = FightRecorder(world.matchup(*found), seeding_of(0, "match", 0))
    while recorder.recording.header.outcome is None and recorder.recording.last_frame < 150:
        recorder.step()
    assert assert_reproduced(recorder.recording, 25)


def test_a_case_reproduces_memory_cooldowns_sequences_and_commitment(brain):
    texts = [random_brain(seed) + "\ncommitment 0.2\nvariety 0.1\n" * (seed % 2) for seed in range(6)]
    assert all(any(word in text for text in texts) for word in ("EVERY", "WHEN", "sequence"))
    for seed, text in enumerate(texts):
        assert_reproduced(recorded(brain(text), random_timeline(seed)), 20)


def test_a_case_reproduces_legal_moves(brain):
    moves = [{"action": "take", "stones": 3}, {"action": "give", "stones": 2}, {"action": "take", "stones": 1}, "rest"]
    player = brain(
        "actions: take, give, rest, cheat, choose\nALWAYS cheat\nIF stones[move] < 3 THEN take[move] WITH 0.9\n"
        "IF stones[move] > 1 THEN choose[move] WITH 0.5\nOTHERWISE rest"
    )
    timeline = [(at, {"self": {}, "legal": legal}) for at, legal in enumerate([moves, moves[:2], moves[3:]])]
    assert assert_reproduced(recorded(player, timeline), 20)


def test_a_case_outlives_edits_and_names_a_sense_that_it_lacks(cli, brain, write):
    text = "memory mood: calm, cross\nWHEN hp < 5 SET mood = cross\nIF mood IS cross THEN bite\nOTHERWISE nap\n"
    recording = recorded(brain(text), [(0, {"self": {"hp": 1}}), (1, {"self": {"hp": 9}})])
    decision = RecordedDecisions(recording).at_position(1)
    write("test.cases.toml", text_for(decision, wish_of(decision), "stays cross"))
    write("test.brain", "memory fear 0\nALWAYS growl WITH 0.1\n" + text.replace("calm, cross", "glad, calm, cross"))
    assert cli("test", "test.brain").stdout == "1 of 1 cases hold.\n"
    write("test.brain", text + "IF hunger > 3 THEN eat")
    assert "stays cross: the sense 'hunger' of self is missing" in cli("test", "test.brain", status=2).stderr
    assert "there is no other.cases.toml" in cli("test", write("other.brain", text), status=2).stderr


@pytest.mark.parametrize(
    ("encoding", "mark", "end"), [("utf-8", "", "\n"), ("utf-16-le", "\ufeff", "\r\n"), ("cp1252", "", "\r\n")]
)
def test_a_case_is_added_in_the_files_own_form(write, encoding, mark, end):
    name = 'é "狼" \\ \n[[case]]\u2028 TRUE \x7f #'
    case = {"name": name, "forbid": {"action": "nap"}, "scene": {"self": {"größe": -0.0, "true": True, "far": 1e999}}}
    before = (mark + f"# Café{end}[[case]]{end}scene.self = {{}}{end}expect.action = 'nap' # no line end").encode(
        encoding
    )
    with reading_as("cp1252"):
        after = with_case(write("a.cases.toml", before), case_text(case))
    text = after.decode(encoding).removeprefix(mark)
    assert after.startswith(before) and text.count("\n") == text.count(end)
    assert tomllib.loads(text)["case"][1] == case


def test_a_file_that_cannot_take_a_case_is_refused(write):
    with pytest.raises(CunningError, match="unless each is headed by"):
        with_case(write("a.cases.toml", "case = []\n"), case_text({"name": "a"}))
