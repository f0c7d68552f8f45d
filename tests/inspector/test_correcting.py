"""From a wrong decision to a saved change and a case, in a tab without a page."""

from pathlib import Path

import pytest
from inspector.steps import session_on

from cunning.base.errors import CunningError
from cunning.inspector.decisions.case_book import CaseBook
from cunning.inspector.decisions.proposal import Proposal
from cunning.inspector.editing.draft import Draft
from cunning.lab.correct.capture import Wish
from cunning.lab.train.methods import Settings
from cunning.lab.train.run import TrainingRun

TIMID = "# Café\r\nALWAYS RunAway WITH 0.9\r\nALWAYS PunchStrong WITH 0.2 LOCKED\r\n"
MENDED = TIMID.replace("0.9", "0.199")


def proposed(session, wish, book=None, left_alone=()):
    for _ in range(0 if session.source.is_complete else 3):
        session.source.step(1)
    session.playback.go_to(next(iter(session.recording.index.of(0, False).new)))
    proposal = Proposal(session, book or CaseBook(session), session.decision, wish, left_alone)
    proposal.job._thread.join()
    assert proposal.job.error is None
    return proposal


@pytest.fixture
def session(write):
    write("team/team.toml", 'world = "brawl"\n[[member]]\nbrain = "timid.brain"\ncount = 5\n')
    write("team/timid.brain", TIMID)
    return session_on("team", "brawl/random")


def test_one_click_saves_the_change_and_the_case(session, cli):
    proposal = proposed(session, Wish("PunchStrong"))
    assert proposal.others.total == proposal.others.compared == len(proposal.others.altered) > 0
    assert proposed(session, proposal.wish, left_alone=[proposal.correction.changes[0][0]]).correction.reason
    assert proposal.apply('stands "firm"') == "Changed timid.brain. Kept the case in timid.cases.toml."
    assert Path("team/timid.brain").read_bytes() == MENDED.encode()
    assert [each["name"] for each in cli("test", "team", "--json")["cases"]] == ['stands "firm"']
    assert "kept already" in proposed(session, Wish("PunchStrong")).keep()
    assert [each.name for each in proposed(session, Wish("RunAway")).correction.reason.cases] == ['stands "firm"']


@pytest.mark.parametrize("other_text", ["typed", "saved outside"])
def test_no_other_text_is_written_over(session, write, other_text):
    proposal, file = proposed(session, Wish("PunchStrong")), session.team_editor.files()[0]
    if other_text == "typed":
        saved = session.team_editor.text_of(file)
        session.drafts = {file.key: Draft(file.key, saved, saved + "# mine")}
    else:
        write("team/timid.brain", TIMID + "# theirs")
    before = file.path.read_bytes()
    with pytest.raises(CunningError, match="unsaved text" if other_text == "typed" else "changed outside"):
        proposal.apply()
    assert file.path.read_bytes() == before and not Path("team/timid.cases.toml").exists()


def test_a_runs_copy_is_changed_only_in_the_tab(session):
    team, opponent = session.team_editor.current.teams
    TrainingRun.create(Path("run"), Settings("team", ("brawl/random",), 1), team, [opponent], {})
    before = {path: path.read_bytes() for path in Path("run").rglob("*.*")}
    session = session_on("run/inputs/team", "brawl/random")
    assert "in this tab only" in (proposal := proposed(session, Wish("PunchStrong"), book := CaseBook(session))).apply()
    assert proposal.correction.changes and session.team_editor.current.edited_sides == {0}
    assert [why for _, why in book.subject_of(proposal.decision).verdicts] == [""]
    assert before == {path: path.read_bytes() for path in Path("run").rglob("*.*")}


def test_a_replay_gives_the_change_and_a_case_to_download(session, cli, write):
    cli("match", "team", "brawl/random", "--fights", 1, "--replays", "replays", "--keep", 1)
    replay = session_on("replays")
    proposal = proposed(replay, Wish("PunchStrong"), book := CaseBook(replay))
    assert proposal.correction.lines[0].after == "ALWAYS RunAway WITH 0.199" and proposal.why_not_applied()
    write("team/timid.cases.toml", book.whole_file(proposal.subject, proposal.case_text()))
    cli("test", "team", status=1)
    write("team/timid.brain", MENDED)
    cli("test", "team")
