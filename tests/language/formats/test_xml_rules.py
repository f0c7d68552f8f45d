from pathlib import Path

import pytest

import cunning

FIGURE = '<Rule Weight="0.8" Name="heal low friend">\nIF Health[friend] IS Low THEN Heal[friend]\n</Rule>\n'
SCENE = {"self": {}, "friend": [{"health": 90}, {"health": 10}]}


@pytest.mark.parametrize(
    "content",
    [
        FIGURE,
        f'<?xml version="1.0" encoding="utf-16"?>\r\n<Rules><!-- ours -->{FIGURE}</Rules>'.encode("utf-16"),
        FIGURE.replace("0.8", "0,8").replace(" THEN", "\n\tTHEN\n").lower(),
        FIGURE.replace(" ", "\u00a0").replace("IS\u00a0Low", "IS Low AND Health[friend] &lt; 50"),
    ],
)
def test_the_thesis_figure_loads_with_the_thesis_senses(write, content):
    decision = cunning.load(write("rules.xml", content)).decide(SCENE)
    assert (decision.action.lower(), decision.score, decision.target) == ("heal", 0.82, {"health": 10})
    assert "heal low friend" in decision.explain()


@pytest.mark.parametrize(
    ("content", "told"),
    [
        (FIGURE.replace("Low", "Lwo"), "2:22: unknown Health term 'Lwo'; did you mean 'Low'?"),
        ("<Rule>IF Helth IS Low THEN a</Rule>", "1:10: unknown sense 'Helth'"),
        (FIGURE.replace("Weight", "Wieght"), "1:1: unknown attribute 'Wieght'; did you mean 'Weight'?"),
        (FIGURE.replace("0.8", "8"), "1:1: a weight must be a number in 0..1"),
        (FIGURE.replace("</Rule>", "</Rul>"), "3:3: this is not valid XML"),
        ('<!DOCTYPE r [<!ENTITY a "b">]><r>&a;</r>', "entity declarations are not read"),
        ('<Rule>include "other.brain"</Rule>', "holds one rule"),
        ("<Rules/>", "no <Rule> element"),
    ],
)
def test_errors_point_into_the_xml(check, content, told):
    (error,), _ = check(content, "rules.xml")
    assert told in error


def test_included_rules_become_brain_text_in_a_copy(cli, write):
    write("rules.xml", FIGURE)
    write("priest.brain", 'include "rules.xml"\nsense Health\n Low falling 30 50\nbehavior Heal\n Renew')
    cli("new", "priest.brain", "copy")
    assert 'THEN Heal[friend] WITH 0.8 AS "heal low friend"' in Path("copy/rules.brain").read_text()
    assert cunning.load("copy/priest.brain").decide(SCENE).action == "Renew"
    cli("new", "rules.xml", "alone")
    assert cunning.load("alone/rules.brain").decide(SCENE).action == "Heal"
