"""The examples in the docs run as written."""

import re
import shlex
import shutil
from pathlib import Path

import pytest

from cunning.files.schema import _keys_of
from cunning.resolver import find_contest
from cunning.worlds.arena import schema

PROJECT = Path(__file__).parents[1]


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", (PROJECT / page).read_text(), re.MULTILINE | re.DOTALL)


@pytest.fixture(autouse=True)
def _with_the_examples(_in_a_scratch_folder):
    shutil.copytree(PROJECT / "examples", "examples")


@pytest.mark.parametrize(("page", "printed"), [("README.md", "flee\n"), ("docs/python.md", "bite on prey[0]")])
def test_the_python_examples(capsys, page, printed):
    exec("\n".join(blocks(page, "python")), {})
    assert capsys.readouterr().out.startswith(printed)


def test_every_command_of_the_manual(cli):
    commands = re.findall(r"^    cunning (.*)", (PROJECT / "docs" / "commands.md").read_text(), re.MULTILINE)
    results = {command.split()[0]: cli(*shlex.split(command)) for command in commands if "reproduce" not in command}
    assert set(results) == {"new", "check", "explain", "test", "match", "train"}
    assert results["explain"].stdout.startswith(blocks("README.md", "text")[0])


def test_the_arenas_page_has_a_working_class_and_map_and_names_every_key_and_ability(cli, write):
    warrior, yard = blocks("docs/arena.md", "toml")
    write("mine/warrior.toml", warrior)
    write("mine/w.brain", "ALWAYS Hamstring[enemy]")
    write("mine/team.toml", 'world = "arena"\ndata = ["warrior.toml"]\n[[member]]\nbrain = "w.brain"')
    result = cli("match", "mine", "arena/dummy", "--map", write("yard.toml", yard), "--fights", 1, "--json")
    assert result["actions"]["Hamstring"] > 10
    _, arena = find_contest(["arena/expert"])
    names = {*_keys_of(schema.ClassFile), *(ability.name for ability in arena.manifest.data.abilities.values())}
    assert names - set(re.findall(r"\w+", (PROJECT / "docs" / "arena.md").read_text())) == set()
