import shutil
import time
from pathlib import Path

import pytest

from cunning.errors import CunningError
from cunning.inspector import views
from cunning.inspector.course import read_course
from cunning.inspector.draft import Draft, plain
from cunning.inspector.opening import open_on
from cunning.inspector.session import Session
from cunning.inspector.trainer import Trainer, fitness_of
from cunning.inspector.view import all_views
from cunning.inspector.workshop import ConflictError

SAMPLES = Path(__file__).parents[1] / "samples"


def session_on(*names):
    opening = open_on(list(map(str, names)), None, 0, 0, None)
    return Session(opening, Trainer(opening.out, opening.run))


@pytest.fixture
def mine():
    return Path(shutil.copytree(SAMPLES / "team-1", "mine"), "warrior.brain").resolve()


def test_an_edit_made_outside_is_never_overwritten(mine):
    workshop = session_on("mine").workshop
    base = workshop.text_of(0, mine)
    mine.write_text(base + "# theirs\n")
    with pytest.raises(ConflictError):
        workshop.save(0, mine, base + "# ours\n", base)
    assert mine.read_text() == base + "# theirs\n"


def test_no_file_outside_the_opened_folders_is_read_or_written(mine, write):
    write("private.brain", "secret words")
    outside = write("linked.brain", "format 1\n").resolve()
    Path("mine/link.brain").symlink_to(outside)
    mine.write_text(base := mine.read_text() + 'include "link.brain"\n')
    workshop = session_on("mine").workshop
    with pytest.raises(CunningError, match="outside the folders"):
        workshop.save(0, outside, "format 1\n# changed\n", "format 1\n")
    with pytest.raises(CunningError, match="outside the folders") as refusal:
        workshop.save(0, mine, base + 'include "../private.brain"\n', base)
    assert "secret" not in str(refusal.value)
    assert (outside.read_text(), mine.read_text()) == ("format 1\n", base)


def test_an_edit_to_a_stock_brain_plays_on_one_side_and_leaves_the_file():
    session = session_on("brawl/random", "brawl/random")
    path = session.workshop.files(0)[0]
    session.workshop.save(0, path, "format 1\nALWAYS RunAway\n", base := path.read_text())
    session.reload()
    assert [session.moments.at(figure, 0).reel.files[path.name] == base for figure in (0, 5)] == [False, True]
    assert path.read_text() == base


def test_a_person_walks_by_keys_and_by_clicks():
    session = session_on("arena/expert", "arena/dummy")
    session.take_over(0)

    def after(steps):
        for _ in range(steps):
            session.step(1)
        return session.recording.poses.at(session.frame)[["x", "y"]][0].tolist()

    x, y = after(0)
    session.person.press("KeyW", True)
    assert after(5)[0] == x and after(0)[1] > y + 2
    session.person.press("KeyW", False)
    assert after(1) == after(3)
    session.person.walk_to(x + 3, y)
    assert after(20) == pytest.approx((x + 3, y), abs=0.5)


def test_a_stopped_run_resumes_to_its_end():
    session = session_on("brawl/coordinated")
    trainer = session.trainer
    trainer.start(session.workshop.current, None, 200, "outcome", 1)
    trainer.stop(patience=60)
    assert not trainer.is_busy and read_course(trainer.run).can_resume
    trainer.resume()
    while trainer.is_busy:
        time.sleep(0.02)
    course = read_course(trainer.run)
    assert course.is_finished and course.diffs.keys() == {"coordinator.brain"}
    assert all(point.low <= point.value <= point.high for point in course.win_rates)


@pytest.mark.parametrize("run", ["run-1/finished", "evolution-1/brains", "evolution-1/styles", "manager-1/run"])
def test_every_kind_of_run_has_a_curve(run):
    course = read_course(open_on([str(SAMPLES / run)], None, 0, 0, None).run)
    assert course.generations or course.win_rates


def test_sliders_make_a_formula():
    sliders = {"outcome": 1.0, "damage_taken": -0.5, "idle": 0.0}
    assert (
        fitness_of(sliders, {"outcome": 1, "damage_taken": 2e5, "idle": 3}) == "outcome - 0.5 * damage_taken / 200000"
    )


def test_an_edit_keeps_each_line_s_end():
    base = "one\r\ntwo\nthree\r\n"
    assert Draft(base, "new\n" + plain(base)).text == "new\r\n" + base


def test_a_new_view_is_one_new_file(write, monkeypatch):
    text = "from cunning.inspector.view import View\nclass Mood(View):\n    TITLE, ORDER = 'Mood', 15\n"
    monkeypatch.setattr(views, "__path__", [*views.__path__, str(write("more/mood.py", text).parent.resolve())])
    assert [view.TITLE for view in all_views()][:3] == ["Rules", "Mood", "Why not?"]


@pytest.mark.parametrize(
    ("names", "message"),
    [
        (["arena/expert", "brawl/random"], "brawl"),
        (["arena/expert"] * 3, "two teams"),
        (["gone.replay"], "gone.replay"),
        (["."], "no team.toml and no .replay"),
        ([SAMPLES / "brain-1" / "sentry.brain"], "cunning.Recorder"),
    ],
)
def test_what_cannot_be_opened_is_told_before_a_page_is_served(cli, names, message):
    assert message in cli("inspect", *names, "--no-browser", status=2).stderr
