"""The examples in the docs run as written."""

import json
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from folders import PROJECT

from cunning.agent.recording.file import read_replay
from cunning.agent.recording.recorded_decision import RecordedDecisions
from cunning.agent.serving.protocol import encoded
from cunning.agent.serving.server import ServedSession
from cunning.base.files.outline import Outline
from cunning.base.files.versions import FORMATS
from cunning.language.formats.openkore import attributes as known
from cunning.papers.quake.campaign.campaign_file import read_plan
from cunning.worlds.arena import schema
from cunning.worlds.catalog import find_brains, find_contest

READ = (known.VITALS, known.RANGES, known.FLAGS, known.STATUS_LISTS, known.TIMEOUTS, known.OPTIONS, known.FOLDED)


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", (PROJECT / page).read_text(), re.MULTILINE | re.DOTALL)


@pytest.fixture(autouse=True)
def _with_the_examples(_in_a_scratch_folder):
    shutil.copytree(PROJECT / "examples", "examples")


@pytest.mark.parametrize(
    ("page", "printed"),
    [("README.md", "flee\n"), ("docs/python.md", "bite on prey[0]"), ("docs/pettingzoo.md", "['wait', 'walk east']")],
)
def test_the_python_examples(capsys, page, printed):
    exec("\n".join(blocks(page, "python")), {})
    assert capsys.readouterr().out.startswith(printed)


def test_the_page_on_the_inspector():
    exec(blocks("docs/inspector.md", "python")[0], {})
    exec(blocks("docs/inspector.md", "py")[0], names := {})
    moment = RecordedDecisions(read_replay(Path("wolf.replay"))).at(0, 0)
    assert "2 candidates" in str(names["Doubt"].explain(None, moment))


def test_the_agents_page(capsys, write):
    write("sheep.brain", re.search(r"as\n\n```\n(.*?)```", (PROJECT / "docs" / "agents.md").read_text(), re.DOTALL)[1])
    exec("\n".join(blocks("docs/agents.md", "python")), names := {})
    assert capsys.readouterr().out.startswith("Difficulty(target=0.3, skill=0.65")
    assert names["corners"][-1] == (7, 3) and abs(names["dy"]) > 0.5


def test_the_page_on_coordinators(capsys, write):
    page = (PROJECT / "docs" / "teams.md").read_text()
    for name, text in re.findall(r"^`(pack/\S+)`[^\n]*:\n\n```\w*\n(.*?)^```", page, re.MULTILINE | re.DOTALL):
        write(name, text)
    exec(blocks("docs/teams.md", "python")[0], {})
    assert "The coordinator:\n  attack on enemy[1] (id imp)" in capsys.readouterr().out


def test_the_page_on_q_learning(capsys, write, cli):
    page = (PROJECT / "docs" / "q-learning.md").read_text()
    write("owl.brain", re.search(r"`owl.brain`:\n\n```\n(.*?)```", page, re.DOTALL)[1])
    write("owl.qtable", blocks("docs/q-learning.md", "json")[0])
    exec(blocks("docs/q-learning.md", "python")[0], {})
    assert capsys.readouterr().out.startswith("sleep on self")


@pytest.mark.parametrize("page", ["q-learning", "shooter"])
def test_the_command_on_the_shooter(cli, page):
    (command,) = re.findall(r"^    cunning (.*)", (PROJECT / "docs" / f"{page}.md").read_text(), re.MULTILINE)
    assert "Win rate" in cli(*shlex.split(command)).stdout


def test_the_level_and_the_campaign_in_the_docs(write):
    write("well.toml", blocks("docs/shooter.md", "toml")[0])
    assert read_plan(write("mine.toml", blocks("docs/quake.md", "toml")[0])).chapters[0].title == "The Well"


def test_the_page_on_outputs(capsys, write):
    write("mood.brain", re.search(r"as\n\n```\n(.*?)```", (PROJECT / "docs" / "outputs.md").read_text(), re.DOTALL)[1])
    exec(blocks("docs/outputs.md", "python")[0], {})
    assert 0.5 < float(capsys.readouterr().out) < 0.6


def test_the_page_on_a_game_of_ones_own(cli, write):
    game, check = blocks("docs/own-game.md", "python")
    exec(game + check, {})
    write("mygame.py", game)
    (command,) = re.findall(r"^    cunning (.*)", (PROJECT / "docs" / "own-game.md").read_text(), re.MULTILINE)
    result = cli(*shlex.split(command), "--json")
    assert result["wins"] > 20 < result["losses"] and not result["warnings"]


def test_the_sample_request_gets_the_sample_reply():
    request, reply = blocks("docs/other-languages.md", "json")[0].splitlines()
    session = ServedSession(find_brains(["examples/wolf.brain"], reload=False), Path("saves"))
    assert json.loads(encoded(session.answer(request.encode()))) == json.loads(reply)


def test_the_tutorial_prints_what_it_says(monkeypatch, write):
    page = (PROJECT / "docs" / "tutorial.md").read_text()
    monkeypatch.chdir("examples/squirrels")
    for name, text in re.findall(r"Save this as `(\S+)`:\n\n```\w*\n(.*?)^```", page, re.MULTILINE | re.DOTALL):
        write(name, text)
    printed, programs = "", {"cunning": [sys.executable, "-m", "cunning"], "python": [sys.executable], "diff": ["diff"]}
    for program, arguments in re.findall(r"^    (cunning|python|diff) (.*)", page, re.MULTILINE):
        done = subprocess.run([*programs[program], *shlex.split(arguments)], capture_output=True, text=True)
        assert done.returncode == (program == "diff") and "warning" not in done.stderr, done.stderr
        printed += done.stdout
    for shown in blocks("docs/tutorial.md", "text")[1:]:
        assert shown in printed
    assert 30 <= int(re.search(r"It wins (\d+)%", printed)[1]) <= 50


def test_every_link_between_the_pages_leads_somewhere():
    for page in (PROJECT / "README.md", *(PROJECT / "docs").glob("*.md")):
        for file, anchor in re.findall(r"\]\(([\w./-]*)(?:#([\w-]+))?\)", page.read_text()):
            target = page.parent / file if file else page
            assert target.exists(), (page.name, file)
            headings = re.findall(r"^#+ (.*)", target.read_text(), re.MULTILINE) if anchor else []
            anchors = [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]
            assert not anchor or anchor in anchors, (page.name, file, anchor)


def test_every_command_of_the_manual(cli):
    commands = re.findall(r"^    cunning (.*)", (PROJECT / "docs" / "commands.md").read_text(), re.MULTILINE)
    results = {command.split()[0]: cli(*shlex.split(command)) for command in commands if "reproduce" not in command}
    assert set(results) == {"new", "check", "explain", "test", "eval", "match", "train"}
    assert results["explain"].stdout.startswith(blocks("README.md", "text")[0])


@pytest.mark.parametrize("page", ["openkore", "hunt", "evolution"])
def test_the_commands_of_a_page(cli, page):
    commands = re.findall(r"^    cunning (.*)", (PROJECT / "docs" / f"{page}.md").read_text(), re.MULTILINE)
    assert len([cli(*shlex.split(command)) for command in commands]) >= 3


def test_the_hunts_pages_name_all_that_it_offers_and_reads():
    hunt = find_contest(["hunt/manual"])[1].vocabulary(None, None)
    names = {sense.name for sense in hunt.senses.values() if not sense.name.startswith("Since")}
    names |= {action.partition("(")[0] for action in hunt.actions.values()} | set(hunt.measures)
    names |= {name.removeprefix("target_") for kind in READ for name in kind}
    text = "".join((PROJECT / "docs" / page).read_text() for page in ("hunt.md", "openkore.md"))
    assert names - set(re.findall(r"\w+", text)) == set()


def test_the_arenas_page_has_a_working_class_and_map_and_names_every_key_and_ability(cli, write):
    warrior, yard = blocks("docs/arena.md", "toml")
    write("mine/warrior.toml", warrior)
    write("mine/w.brain", "ALWAYS Hamstring[enemy]")
    write("mine/team.toml", 'world = "arena"\ndata = ["warrior.toml"]\n[[member]]\nbrain = "w.brain"')
    result = cli("match", "mine", "arena/dummy", "--map", write("yard.toml", yard), "--fights", 1, "--json")
    assert result["actions"]["Hamstring"] > 10
    _, arena = find_contest(["arena/expert"])
    names = {
        *Outline(schema.ClassFile.model_json_schema()).all_keys,
        *(ability.name for ability in arena.manifest.data.abilities.values()),
    }
    assert names - set(re.findall(r"\w+", (PROJECT / "docs" / "arena.md").read_text())) == set()


def test_every_format_has_a_page():
    listed = (PROJECT / "docs" / "commands.md").read_text().partition("## File formats")[2]
    assert [kind for kind in FORMATS if kind not in listed] == []
