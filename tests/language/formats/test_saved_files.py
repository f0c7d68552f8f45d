"""Files as other programs leave them, and the hints for keys in the wrong place."""

import pytest

from cunning import CunningError
from cunning.agent.cases import run_cases
from cunning.base.files.csv_table import read_table
from cunning.base.files.documents import read_json, read_toml

MEMBER = '[[member]]\nbrain = "a.brain"\n'


@pytest.mark.parametrize(
    ("text", "told"),
    [
        ("zzz = 1\n" + MEMBER, "1:1: unknown key 'zzz'; choose from world, data, coordinator, succession, member"),
        (MEMBER + "wrld = 1", "3:1: unknown key 'wrld'; choose from brain, class, locked, count"),
        (MEMBER + 'world = "a"', "3:1: the key 'world' does not belong in this table; move it above the first [table]"),
        ('format = "1"', "1:1: the format must be a whole number, such as 1, without quotes"),
        ('[[member]]\nbrain = "my\\new.brain"', "a backslash in quotes is an escape, so write forward slashes"),
    ],
)
def test_a_slip_in_a_team(write, check, text, told):
    write("team/team.toml", text)
    assert [error[-len(told) :] for error in check(name="team")[0]] == [told]


@pytest.mark.parametrize(
    ("expect", "told"),
    [
        ("action = 3", "action: it should be a valid string; or a valid boolean"),
        ('target = { class = "x", idx = 1 }', "unknown key 'idx'; did you mean 'index'?"),
        ('score = "0,5"', "score: write a decimal with a point, not a comma, and without quotes"),
    ],
)
def test_a_value_that_may_be_of_several_types_gets_one_error(write, expect, told):
    write("cases/._a.cases.toml", b"\0\5\x16\7")
    path = write("cases/a.cases.toml", f"[[case]]\nscene = {{}}\n[case.expect]\n{expect}")
    with pytest.raises(CunningError) as raised:
        run_cases(None, [path.parent])
    assert str(raised.value) == f"{path}:4:1: {told}"


@pytest.mark.parametrize(
    ("content", "told"),
    [("```\n{}\n```", "remove the lines of ```"), (r"{\rtf1\ansi a}", "rich text"), ("PK\3\4\0", "a workbook")],
)
def test_what_is_no_plain_text_is_named(write, check, content, told):
    assert told in check(content)[0][0]
    for read in (read_json, read_toml):
        with pytest.raises(CunningError, match=told):
            read(write("file", content), "scene")


@pytest.mark.parametrize("mark", ",;\t")
def test_a_spreadsheets_cell_may_hold_line_ends(write, mark):
    text = 'note|x\r\n"one\n# ""two""\n\nthree|9"|1\r\n5" nail|2\r\n"a\nb"|3\r\n'.replace("|", mark)
    table = read_table(write("rows.csv", text), ["x"], ["x"])
    assert (table.columns, table.lines) == ({"x": ["1", "2", "3"]}, [2, 6, 7])
