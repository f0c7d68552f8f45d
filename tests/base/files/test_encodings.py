"""Files that are not UTF-8, for every reader."""

import codecs
import pickle
from pathlib import Path

import pytest

import cunning
from cunning.base.files.text import read_text, reading_as
from cunning.inspector.jobs import Job

BRAIN = "# señor\r\nALWAYS café\r\n"


@pytest.mark.parametrize(
    ("mark", "encoding", "named"),
    [
        (b"", "utf-8", None),
        (b"", "utf-8", "cp1252"),
        (codecs.BOM_UTF8, "utf-8", "cp1252"),
        (codecs.BOM_UTF16_BE, "utf-16-be", "cp1252"),
        (codecs.BOM_UTF16_LE, "utf-16-le", "utf-16"),
        (b"", "utf-16-le", "utf-16"),
        (b"", "utf-16-be", "utf-16-be"),
        (b"", "cp1252", "Windows-1252"),
        (b"", "cp850", "cp850"),
    ],
)
def test_a_file_is_read_and_written_back_as_it_was(write, mark, encoding, named):
    path = write("a.brain", mark + BRAIN.encode(encoding))
    with reading_as(named):
        file = read_text(path)
    assert file.text == BRAIN and file.encode(file.text) == path.read_bytes()
    assert read_text(write("copy.brain", file.encode_copy(file.text))).text == BRAIN


@pytest.mark.parametrize(
    ("content", "named", "told"),
    [
        (b"a\r\ncaf\xe9", None, r"2:4: this is not UTF-8 text \(byte 0xe9\).*--encoding"),
        ("ab".encode("utf-16-le"), None, "1:2: this is not UTF-8 text.*--encoding"),
        (b"\xe9\xe9\x81", "cp1252", r"1:3: this is not CP1252 text \(byte 0x81\)"),
        (codecs.BOM_UTF8 + b"caf\xe9", "cp1252", "1:4: this is not UTF-8 text.*save it as UTF-8$"),
        (b"", "klingon", "unknown encoding 'klingon'"),
        (b"", "base64", "unknown encoding 'base64'"),
    ],
)
def test_what_cannot_be_decoded_is_named(write, content, named, told):
    with pytest.raises(cunning.CunningError, match=told):
        cunning.load(write("a.brain", content), encoding=named)


def test_a_character_that_the_files_encoding_lacks_is_refused(write):
    with reading_as("cp1252"):
        file = read_text(write("a.brain", BRAIN.encode("cp1252")))
    with pytest.raises(cunning.CunningError, match="cp1252 cannot hold the character 'я'"):
        file.encode("я")


def test_the_encoding_holds_for_includes_and_reloads_also_in_a_pickled_brain(write):
    write("part.brain", BRAIN.encode("cp1252"))
    brain = cunning.load(write("a.brain", 'include "part.brain"'), encoding="cp1252")
    assert brain.decide({"self": {}}).action == "café"
    write("part.brain", "ALWAYS thé".encode("cp1252"))
    for each in (pickle.loads(pickle.dumps(brain)), brain):
        assert each.reload() and each.decide({"self": {}}).action == "thé"
    with pytest.raises(cunning.CunningError, match="--encoding"):
        cunning.load("a.brain")


def test_it_holds_in_the_inspectors_jobs(write):
    path = write("a.brain", BRAIN.encode("cp1252"))
    with reading_as("cp1252"):
        job = Job(lambda _: read_text(path).text)
    job.stop(timeout=10)
    assert job.result == BRAIN


def test_teams_scenes_cases_and_tables(write, cli):
    files = {
        "team/team.toml": '[[member]]\nbrain = "é.brain"',
        "team/é.brain": "sense é\noutput y\n v linear 0 + é\nALWAYS y IS v\nALWAYS café",
        "a.scene.json": '{"self": {"é": 1}}',
        "a.cases.toml": '[[case]]\nscene = { self = { "é" = 1 } }\nexpect = { action = "café" }',
        "a.csv": "é\n2",
    }
    for name, text in files.items():
        write(name, text.encode("cp1252"))
    named = ("--encoding", "cp1252", "--json")
    assert cli("explain", "team", "a.scene.json", *named)["action"] == "café"
    assert cli("test", "team", "a.cases.toml", *named)["passed"] == 1
    assert cli("eval", "team/é.brain", "a.csv", *named)["rows"] == [{"y": 2}]
    assert cunning.load_team("team", encoding="cp1252")[0].decide({"self": {"é": 1}}).action == "café"


def test_a_run_resumes_without_the_option(write, cli):
    cli("new", "brawl/controller", "mine")
    for path in [*Path("mine").iterdir(), write("rules.toml", "")]:
        path.write_bytes("# señor\n".encode("cp1252") + path.read_bytes())
    options = ("--against", "brawl/random", "--map", "rules.toml", "--fights", 2, "--judge-fights", 2)
    first = cli("train", "mine", *options, "--out", "run", "--encoding", "cp1252", "--json")
    assert cli("train", "--out", "run", "--resume", "--json")["after"] == first["after"]
    for copy in ("run/inputs/map.toml", "run/team.toml"):
        assert Path(copy).read_text(encoding="utf-8").startswith("# señor")


def test_a_real_engine_in_windows_1252(cli, shared):
    engine = shared / "cases" / "engines" / "cp1252.fll"
    assert "--encoding" in cli("check", engine, status=2).stderr
    assert cli("check", engine, "--encoding", "cp1252", "--json")["errors"] == []
