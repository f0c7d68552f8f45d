import json
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cunning.base.errors import CunningError
from cunning.base.files.text import TextFile
from cunning.language.formats.opener import is_openkore
from cunning.language.formats.openkore.config import parse_config, read_config
from cunning.language.formats.openkore.ranges import read_range
from cunning.language.formats.openkore.script import script_of
from cunning.language.formats.openkore.translation import model_of


def test_the_cases_give_openkores_own_answers(shared, write, cli):
    for name, case in json.loads((shared / "openkore" / "grammar_cases.json").read_text()).items():
        path = write("config.txt", case["input_latin1"].encode("latin-1"))
        answer = cli("openkore", "parse", path, "--show-secrets", "--json", status=0 if case["ok"] else 2)
        assert answer["config"] == case["config"], name
        assert not case["exception_line"] or answer["errors"][0]["line"] == case["exception_line"]


def test_the_real_files_give_openkores_own_answers(shared, cli):
    files = sorted((shared / "openkore" / "configs").glob("*.txt"))
    for file in files:
        recorded = json.loads(file.with_suffix(".json").read_text())
        assert cli("openkore", "parse", file, "--show-secrets", "--json")["config"] == recorded["config"]
    assert len(files) == 8


def test_the_ranges_hold_where_openkores_do_and_keep_their_meaning_when_written(shared):
    for quantity, text, holds in json.loads((shared / "openkore" / "range_cases.json").read_text()):
        assert read_range(text).holds(quantity) == read_range(str(read_range(text))).holds(quantity) == holds, text


def test_an_include_is_put_in_as_text_even_in_a_block_or_a_comment(write):
    write("parts/heal.txt", "lvl 3\n!include End.txt")
    write("parts/end.txt", "}\ns X {\n}\n")
    write("close.txt", "*/")
    main = "s A {\n!include parts\\heal.txt\n/*\n!include close.txt\na 1\n!include_create_if_missing new.txt\ns_2 B"
    assert read_config(write("config.txt", main)).require_loadable().values == {
        "s_0": "A",
        "s_0_lvl": "3",
        "s_1": "X",
        "a": "1",
        "s_2": "B",
    }
    assert not Path("new.txt").exists()


@pytest.mark.parametrize(
    ("text", "told"),
    [
        ("a 1\n!include gone.txt", "config.txt:2:1: cannot include gone.txt: no such file"),
        ("!include config.txt", "config.txt:1:1: config.txt is already being read"),
        ("!include C:\\kore\\more.txt", "cannot include an absolute path"),
        ("!include empty.txt\n" * 65, "config.txt:65:1: the config is over the limit of 64 includes"),
        ("a 1\n  x {\nb 2\n", "config.txt:2:3: this block is never closed"),
    ],
)
def test_what_openkore_would_not_load(write, text, told):
    write("empty.txt", "")
    with pytest.raises(CunningError, match=told):
        read_config(write("config.txt", text)).require_loadable()


@pytest.mark.parametrize(
    ("encoding", "words"),
    [
        ("cp1252", "Configuração extra, não mexa"),
        ("cp1251", "Настройки для священника, не трогать без необходимости"),
        ("cp1251", "привет"),
        ("cp874", "การตั้งค่าสำหรับตัวละครนักบวช ห้ามแก้ไข"),
        ("cp950", "這是祭司的設定檔案，請不要隨便修改裡面的內容"),
        ("cp932", "これはプリーストの設定ファイルです。変更しないでください"),
        ("utf-16", "Configuração"),
    ],
)
def test_an_older_encoding_is_read_once_it_is_named(write, cli, encoding, words):
    write("config.txt", f"follow 1\r\nfollowTarget {words}\r\n".encode(encoding))
    told = cli("openkore", "parse", "config.txt", status=2).stderr
    assert told.startswith("config.txt:") and "--encoding" in told
    answer = cli("openkore", "parse", "config.txt", "--encoding", encoding, "--json")
    assert answer["config"] == {"follow": "1", "followTarget": words}
    assert cli("check", "config.txt", "--encoding", encoding).stdout == "All is well.\n"


@pytest.mark.parametrize(
    "text",
    [
        "Follow the road to the inn.\nfollow the river after that\nThe password is on the fridge door.",
        "To make it follow, put this in your config:\nfollow 1\nThen start the bot and wait for it.",
        "follow,username,password\n1,bob,hunter2",
        "follow;hp\n1;2,5",
        '{\n  "follow": 1,\n  "password": "hunter2"\n}',
        "apples 3\npears 4",
        "server {\n  listen 80;\n}",
    ],
)
def test_other_text_is_not_taken_for_a_config(cli, write, text):
    write("notes.txt", text)
    for command in (["check"], ["match"], ["openkore", "translate"], ["openkore", "apply", "hunt/manual"]):
        told = cli(*command, "notes.txt", status=2).stderr
        assert "no OpenKore config" in told and "hunter2" not in told
    assert Path("notes.txt").read_text() == text


def test_the_real_files_are_configs_under_any_name(shared, write):
    files = sorted((shared / "openkore" / "configs").glob("*.txt"))
    assert len(files) == 8 and all(map(is_openkore, files))
    assert all(is_openkore(write(name, files[1].read_bytes())) for name in ("config", "config.old", "a.txt.bak"))


def test_a_brain_may_still_be_called_txt(check):
    assert "unknown sense 'health'" in check("# A guard.\nIF health IS low THEN flee", "guard.txt")[0][0]


PIECES = [
    "partySkill",
    "useSelf_skill",
    " Heal",
    " 34",
    " Kyrie Eleison",
    " {\n",
    "\n}\n",
    "\n",
    " ",
    "hp",
    "lvl",
    "dist",
]
PIECES += [
    "target_",
    "timeout",
    "whenStatusActive",
    " Blessing,",
    "follow",
    "sitAuto_sp_lower",
    "<",
    "..",
    "7",
    "-",
    "%",
]
PIECES += ["1e400", "#", "isSelfSkill", "aggressives", "0", ".0000001", "inInventory Blue Gemstone"]


@given(st.lists(st.sampled_from(PIECES), max_size=40))
def test_any_config_becomes_a_brain_and_its_script_reads_back_the_same(pieces):
    def script(text):
        return script_of(parse_config(TextFile(Path("config.txt"), text)))

    found = script("partySkill Heal {\n" + "".join(pieces))
    assert model_of(found, Path("config.txt")).script is found
    assert script(found.text("A script.")).casts == found.casts
