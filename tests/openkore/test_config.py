import json
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cunning.errors import CunningError
from cunning.files.text import TextFile
from cunning.formats.openkore.config import parse_config, read_config
from cunning.formats.openkore.ranges import read_range
from cunning.formats.openkore.script import script_of
from cunning.formats.openkore.translation import model_of


def test_the_cases_give_openkores_own_answers(shared, write, cli):
    for name, case in json.loads((shared / "openkore" / "grammar_cases.json").read_text()).items():
        path = write("config.txt", case["input_latin1"].encode("latin-1"))
        answer = cli("openkore", "parse", path, "--json", status=0 if case["ok"] else 2)
        assert answer["config"] == case["config"], name
        assert not case["exception_line"] or answer["errors"][0]["line"] == case["exception_line"]


def test_the_real_files_give_openkores_own_answers(shared, cli):
    files = sorted((shared / "openkore" / "configs").glob("*.txt"))
    for file in files:
        recorded = json.loads(file.with_suffix(".json").read_text())
        assert cli("openkore", "parse", file, "--json")["config"] == recorded["config"]
    assert len(files) == 8


def test_the_ranges_hold_where_openkores_do_and_keep_their_meaning_when_written(shared):
    for quantity, text, holds in json.loads((shared / "openkore" / "range_cases.json").read_text()):
        assert read_range(text).holds(quantity) == read_range(str(read_range(text))).holds(quantity) == holds, text


def test_an_include_is_put_in_as_text_even_in_a_block_or_a_comment(write):
    write("parts/heal.txt", "lvl 3\n!include End.txt")
    write("parts/end.txt", "}\ns X {\n}\n")
    write("close.txt", "*/")
    main = "s A {\n!include parts\\heal.txt\n/*\n!include close.txt\na 1\n!include_create_if_missing new.txt\ns_2 B"
    assert read_config(write("config.txt", main)).whole().values == {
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
        read_config(write("config.txt", text)).whole()


@pytest.mark.parametrize(
    ("encoding", "name", "words"),
    [
        ("cp1252", "Windows-1252", "Configuração extra, não mexa"),
        ("cp1251", "Windows-1251", "Настройки для священника, не трогать без необходимости"),
        ("cp1251", "Windows-1251", "привет"),
        ("cp874", "Windows-874", "การตั้งค่าสำหรับตัวละครนักบวช ห้ามแก้ไข"),
        ("cp950", "Big5", "這是祭司的設定檔案，請不要隨便修改裡面的內容"),
        ("cp932", "Shift JIS", "これはプリーストの設定ファイルです。変更しないでください"),
        ("utf-16", "UTF-16", "Configuração"),
    ],
)
def test_an_older_encoding_is_named_and_can_be_read(write, cli, encoding, name, words):
    write("config.txt", f"follow 1\r\nfollowTarget {words}\r\n".encode(encoding))
    told = cli("openkore", "parse", "config.txt", status=2).stderr
    assert name in told and f"--encoding {encoding}" in told
    answer = cli("openkore", "parse", "config.txt", "--encoding", encoding, "--json")
    assert answer["config"] == {"follow": "1", "followTarget": words}
    assert cli("check", "config.txt", "--encoding", encoding).stdout == "All is well.\n"


def party(skill, *lines):
    return "\n".join([f"partySkill {skill} {{", *lines, "}"])


@pytest.mark.parametrize(
    ("text", "line", "told"),
    [
        ("follow 0 # off", 1, "no inline comments"),
        (party("Blessing", "lvl 1", "dist 3"), 3, "exactly 3 cells away; write 'dist 0..3'"),
        ("useSelf_skill Heal {\nhp < 80\n}", 2, "80 points; for a percentage, end it with %, as in 'hp < 80%'"),
        (party("Blessing", "sp > 30"), 2, "30 points"),
        (party("34", "whenStatusInactive EFST_BLESSING"), 2, "did you mean target_whenStatusInactive?"),
        (party("Assumptio", "whenStatusInactive Assumptio"), 2, "the caster's status"),
        (party("Heal", "hp < 50%"), 2, "did you mean target_hp?"),
        ("useSelf_skill_smartHeal 1\n" + party("AL_HEAL", "lvl 7"), 3, "overrides this level"),
        (party("Heal", "aggressives != 3"), 2, "takes it as 'aggressives > 0'"),
        (party("Heal", "aggressives => 3"), 2, "reads this as 'aggressives > 3'"),
        (party("Heal", "target_hp 50..10%"), 2, "runs backwards"),
        (party("Blessing", "target_whenStatusInactive blessing"), 2, "did you mean 'Blessing'"),
        (party("Heal", "aggressive < 1"), 2, "did you mean 'aggressives'?"),
        ("a 1\n/* old */\nb 2", 2, "hides what follows"),
        (party("Blesing"), 1, "did you mean 'Blessing'?"),
        ("partyskill Heal {\n}", 1, "did you mean 'partySkill'?"),
        ("folowDistanceMax 5", 1, "did you mean 'followDistanceMax'?"),
        ("password=hunter2", 1, "remove the ="),
        ("sitAuto_sp_lower 20\nsitAuto_sp_upper eighty", 2, "no number"),
        (party("Blessing", "lvl ten"), 2, "no level"),
        ("follow\t1", 1, "a tab"),
        ("a 1\rb 2\r", 1, "one line"),
        ("sitAuto_hp_lower 60\nsitAuto_hp_upper 50", 1, "each rest ends as it begins"),
    ],
)
def test_a_slip_is_warned_of_at_its_line(check, text, line, told):
    errors, (warning,) = check(text, "config.txt")
    assert not errors and warning.startswith(f"config.txt:{line}:") and told in warning


def test_what_is_meant_as_written_gets_no_warning(check):
    blocks = [
        party("Heal", "lvl 7", "noSmartHeal 1", "dist 1", "maxDist 8", "sp > 64", "target_hp < 3000"),
        party("Magnificat", "isSelfSkill 1", "whenStatusInactive Magnificat"),
        party("Blessing", "whenStatusInactive EFST_POSTDELAY", "target_whenStatusInactive Blessing"),
        party("", "hp < 80"),
    ]
    assert check("\n".join(["password a#b", "useSelf_skill_smartHeal 1", *blocks]), "config.txt") == ([], [])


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
