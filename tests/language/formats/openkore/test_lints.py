import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cunning.language.formats.openkore.ranges import read_range


def party(skill, *lines):
    return "\n".join([f"partySkill {skill} {{", *lines, "}"])


def own(skill, *lines):
    return "\n".join([f"useSelf_skill {skill} {{", *lines, "}"])


@pytest.mark.parametrize(
    ("text", "line", "told"),
    [
        ("follow 0 # off", 1, "no inline comments"),
        (party("Blessing", "timeout 60", "dist 3"), 3, "exactly 3 cells away; write 'dist 0..3'"),
        (party("Blessing", "timeout 60", "dist 9", "maxDist 8"), 3, "nobody is ever in range"),
        (party("Blessing", "timeout 60", "dist -3"), 3, "never holds"),
        (own("Heal", "hp < 80"), 2, "80 points; for a percentage, end it with %, as in 'hp < 80%'"),
        (own("Heal", "hp 80"), 2, "exactly 80 points; for a percentage, write a limit such as 'hp < 80%'"),
        (own("Heal", "hp > 100%"), 2, "never holds"),
        (own("Heal", "hp 101..120%"), 2, "never holds"),
        (party("Blessing", "sp > 30", "timeout 60"), 2, "30 points"),
        (party("34", "whenStatusInactive EFST_BLESSING"), 2, "did you mean target_whenStatusInactive?"),
        (party("Assumptio", "whenStatusInactive Assumptio"), 2, "the caster's status"),
        (party("Heal", "hp < 50%"), 2, "did you mean target_hp?"),
        ("useSelf_skill_smartHeal 1\n" + party("AL_HEAL", "lvl 7", "target_hp < 70%"), 3, "overrides this level"),
        (party("Heal", "aggressives != 3"), 2, "takes it as 'aggressives > 0'"),
        (party("Heal", "aggressives => 3"), 2, "reads this as 'aggressives > 3'"),
        (party("Heal", "target_hp 50..10%"), 2, "runs backwards"),
        (party("Blessing", "target_whenStatusInactive blessing"), 2, "did you mean 'Blessing'"),
        (party("Heal", "aggressive < 1"), 2, "did you mean 'aggressives'?"),
        ("follow 1\n/* old */\nb 2", 2, "hides what follows"),
        (party("Blesing"), 1, "did you mean 'Blessing'?"),
        ("partyskill Heal {\n}", 1, "did you mean 'partySkill'?"),
        ("partySkil_0 Heal {\n}", 1, "did you mean 'partySkill'?"),
        ("follow 1\nuseSelf_itme Red Potion {\n}", 2, "did you mean 'useSelf_item'?"),
        ("buff Blessing {\n}", 1, "did you mean 'useSelf_skill' or 'partySkill'?"),
        ("folowDistanceMax 5", 1, "did you mean 'followDistanceMax'?"),
        ("password=hunter2", 1, "remove the ="),
        ("sitAuto_sp_lower 20\nsitAuto_sp_upper eighty", 2, "no number"),
        ("sitAuto_sp_lower 20\nsitAuto_sp_upper 400", 2, "a rest would never end"),
        (party("Blessing", "lvl ten", "timeout 60"), 2, "no level"),
        ("follow\t1", 1, "a tab"),
        ("follow 1\rsitAuto_idle 1\r", 1, "one line"),
        ("sitAuto_hp_lower 60\nsitAuto_hp_upper 50", 1, "each rest ends as it begins"),
        (party("Heal", "target Ada, 2", "target_hp < 60%"), 2, "takes this number for a player's name"),
        ("followTarget 2", 1, "takes this number for a player's name"),
        (party("AL_INCAGI", "target_whenStatusInactive EFST_AGIUP"), 2, "AL_INCAGI gives EFST_INC_AGI"),
        (own("Kyrie Eleison", "timeout 3", "whenStatusInactive Blessing"), 3, "PR_KYRIE gives EFST_KYRIE"),
        (own("AL_BLESSING", "whenStatusInactive AL_BLESSING"), 2, "that skill gives EFST_BLESSING"),
        (own("Blessing", "target_whenStatusInactive Blessing"), 2, "only in a partySkill"),
        (own("Blessing", "lvl 10", "timeout 0"), 1, "over and over; add 'whenStatusInactive EFST_BLESSING'"),
        (party("29", "sp > 20%", "whenStatusInactive EFST_POSTDELAY"), 1, "'target_whenStatusInactive EFST_INC_AGI'"),
        (party("Magnificat", "isSelfSkill 1"), 1, "add 'whenStatusInactive EFST_MAGNIFICAT'"),
        (party("Heal", "lvl 10"), 1, "add 'target_hp < 70%'"),
        (party("Resurrection"), 1, "without 'target_dead 1'"),
        ("!include_create_if_missing more.txt", 1, "drops this line's path"),
        ("follow 1\n!include_create_if_missing", 2, "dropped this line's path"),
    ],
)
def test_a_slip_is_warned_of_at_its_line(check, text, line, told):
    errors, (warning,) = check(text, "config.txt")
    assert not errors and warning.startswith(f"config.txt:{line}:") and told in warning


def test_what_is_meant_as_written_gets_no_warning(check):
    blocks = [
        party("Heal", "lvl 7", "noSmartHeal 1", "dist 1", "maxDist 8", "sp > 64", "target_hp < 3000", "target R2D2"),
        party("Magnificat", "isSelfSkill 1", "whenStatusInactive Magnificat", "sp > 100"),
        party("Blessing", "whenStatusInactive EFST_POSTDELAY", "target_whenStatusInactive Bênção"),
        own("Kyrie Eleison", "whenStatusInactive Assumptio, Kyrie Eleison"),
        own("Kyrie Eleison", "aggressives > 2"),
        own("Angelus", "timeout 240", "whenStatusInactive EFST_POSTDELAY"),
        party("", "hp < 80"),
        "alertSound {\neventList death\n}",
    ]
    assert check("\n".join(["password a#b", "useSelf_skill_smartHeal 1", *blocks]), "config.txt") == ([], [])


@given(
    st.sampled_from(["hp", "sp"]),
    st.sampled_from(["<", "<=", ">", ">=", "", "0..", "100.."]),
    st.sampled_from([-5, 0, 50, 100, 150]),
    st.sampled_from(["", "% left"]),
)
def test_a_condition_that_is_advised_can_hold(check, name, sign, number, rest):
    warnings = check(own("Blessing", "timeout 60", f"{name} {sign}{number}{rest}"), "config.txt")[1]
    for advice in re.findall(rf"'{name} (.*)%'", "\n".join(warnings)):
        assert any(map(read_range(advice).holds, range(101))), advice
