"""A file as people save it reads like a clean one."""

import json
from pathlib import Path

import pytest
from folders import SAMPLES

import cunning

SAVED_AS = {
    "bom": lambda text: text.encode("utf-8-sig"),
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "cr": lambda text: text.replace("\n", "\r").encode(),
    "utf-16": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "utf-16, big-endian": lambda text: f"\ufeff{text}".encode("utf-16-be"),
    "tabs": lambda text: text.replace(" ", "\t").encode(),
    "no-break spaces": lambda text: text.replace(" ", "\u00a0").encode(),
    "upper case": lambda text: text.upper().encode(),
    "lower case": lambda text: text.lower().encode(),
}


@pytest.mark.parametrize("form", SAVED_AS)
def test_a_brain_and_a_scene(cli, write, form):
    clean = [SAMPLES / "brain-1" / name for name in ("sentry.brain", "senses.brain", "ambush.scene.json")]
    brain, _, scene = (write(path.name, SAVED_AS[form](path.read_text())) for path in clean)

    def essentials(answer):
        return json.dumps([answer[key] for key in ("action", "arguments", "target", "score")]).lower(), [
            (entry["line"], entry["score"]) for entry in answer["ranking"]
        ]

    assert essentials(cli("explain", brain, scene, "--json")) == essentials(
        cli("explain", clean[0], clean[2], "--json")
    )


@pytest.mark.parametrize("form", SAVED_AS)
def test_a_team(cli, form):
    cli("new", "arena/expert", "mine")
    for file in Path("mine").iterdir():
        file.write_bytes(SAVED_AS[form](file.read_text()))
    assert cli("check", "mine", "--json")["warnings"] == []
    saved, clean = (cli("match", team, "arena/expert", "--fights", 2, "--json") for team in ("mine", "arena/expert"))
    assert saved["measures"] == clean["measures"]


def test_statements_continue_and_come_in_any_order(brain):
    text = """behaviour Flee
    Run IF (hp
            < 50)   # a comment
    IF hp IS low

       # between the lines
       AND hp == 10
    THEN flee
    sense hp
    low falling 20 50"""
    decision = brain(text).decide({"self": {"hp": 10}})
    assert (decision.behavior, decision.action) == ("Flee", "Run")


def test_names_in_any_script_are_compared_after_nfkc_and_casefold(brain):
    text = "sense स्वास्थ्य\n Größe rising 0 1\nIF स्वास्थ्य［敵］ IS GRÖSSE AND cafe\u0301 THEN Бей[敵] WITH ０．５"
    decision = brain(text).decide({"self": {"CAFÉ": True}, "敵": [{"स्वास्थ्य": 1}]})
    assert (decision.action, decision.score) == ("Бей", 0.55)


OTHER_WORDS = (
    "always otherwise no any very somewhat count include reward steer actions classes format variety "
    "commitment locked within distinct as rising target"
)


@pytest.mark.parametrize("word", OTHER_WORDS.split())
def test_only_the_core_keywords_are_reserved(brain, word):
    text = f"""
    sense {word}
      {word} rising 0 1
    IF {word} IS {word} AND {word} IS very {word} THEN {word}
    behavior {word}
      {word} IF {word} < 0
      {word}"""
    assert brain(text).decide({"self": {word: 1}}).action == word


def test_an_include_is_found_beside_its_file_and_read_once(write):
    write("parts/senses.brain", "sense hp\n low falling 0 10")
    write("parts/rules.brain", 'include "senses.brain"\nIF hp IS low THEN flee')
    main = write("main.brain", 'include "Parts\\rules.brain"\ninclude "parts/senses.brain"')
    assert "rules.brain line 2" in cunning.load(main).decide({"self": {"hp": 0}}).explain()


LATER_WORDS = (
    "number memory prefer avoid do when set define sequence every for until urgent count sum mean min max since "
    "elapsed distance abs sqrt clamp no any seconds"
)


@pytest.mark.parametrize("word", LATER_WORDS.split())
def test_a_name_that_later_became_a_keyword_keeps_its_meaning(brain, word):
    """The rules' texts are those of the release before, by which its saves know the rules."""
    rules = {
        "IF @ IS very @ THEN @ WITH 0.2": "IF @[self] IS very @ THEN @[self]",
        "IF @[@] > 0 AND 0 < @ THEN @[@] LOCKED WITH 0.5": "IF @[@] > 0 AND @[self] > 0 THEN @[@]",
        "IF NO @ (@[@] < @) THEN @ DISTINCT WITH 0": "IF NO @ (@[@] < @[self]) THEN @[self] DISTINCT",
        "IF min @[@] > 9 OR kind IS @ THEN b(@ @) WITH 0": "IF min @[@] > 9 OR kind[self] IS @ THEN b(@ @)[self]",
        "OTHERWISE @ AS @": "OTHERWISE @[self]",
    }
    text = (
        "\n".join(rules)
        + """
    sense @ 0..9
      @ rising 0 1
    sense kind: @, plain
    behavior @
      @ IF ANY @ (@[@] < 0)
      @(@ 1) IF @ < 0
      @(@ @)
      @
    replace @ WITH b(@ @) IF @ < 0
    reward @: 0.5 * @"""
    )
    loaded, thing = brain(text.replace("@", word)), {word: 1, "kind": word}
    decision = loaded.decide({"self": thing, word: [other := dict(thing)]})
    assert (decision.action, decision.arguments, decision.score) == (word, {word: word}, 0.55)
    assert decision.target is other
    model = loaded._reloader.current().model
    expected = [rule.replace("@", word) for rule in rules.values()]
    assert [rule.text.lower() for rule in model.rules] == [rule.lower() for rule in expected]
    assert not model.remembers

    text = """
    output @
      @ constant 1
      other linear 1 + 2 * size
    IF flag THEN @ IS @
    steer toward @ strength 2 * @ spread 9 IF flag[target]
    behavior b
      @
    IF NOT flag THEN b"""
    loaded, scene = brain(text.replace("@", word)), {"self": {"flag": True, "size": 0, "x": 0, "y": 0}}
    assert loaded.decide(scene).outputs == {word: 1}
    assert loaded.agent().steer(scene | {word: [{"flag": True, "x": 0.25, "y": 0}]}) == (0.5, 0)
    assert brain(f"IF {word} AND ({word}) THEN {word}").decide({"self": {word: True}}).action == word


@pytest.mark.parametrize("opening", ["IF ready THEN", "ALWAYS", "OTHERWISE"])
def test_a_conclusion_in_round_brackets(brain, opening):
    text = f"behavior b\n always(level 7)\n{opening} (b[enemy])\nALWAYS (avoid b[enemy]) WITH 0.1"
    decision = brain(text).decide({"self": {"ready": True}, "enemy": [{}]})
    assert (decision.action, decision.arguments) == ("always", {"level": 7})
