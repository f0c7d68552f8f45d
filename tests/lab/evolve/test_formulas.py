"""Evolution and discovery on brains with formulas, named numbers, defines, memory and sequences."""

import random
import re

import pytest
from twins.random_brains import random_brain, random_timeline

from cunning.agent.brain import Brain
from cunning.base.errors import CunningError, Problems
from cunning.lab.evolve.discovery import Discovery
from cunning.lab.evolve.genome import Genome
from cunning.lab.evolve.revision import revised
from cunning.lab.evolve.settings import PARTS
from cunning.worlds.catalog import find_team

BRAIN = """number reach 2.5 WITHIN 1..6
number keen 0.5 WITHIN 0..1
number edge 40
define danger[enemy] = 3 * damage[enemy] / distance(self, enemy)
define cornered = count enemy (distance(self, enemy) < 20) > 1
define dying = health < 15
define unused = health < 25
memory rage 0
sense danger
  high rising reach 8
  wild rising 7 9
sense health 0..100
  low falling 20 edge
output aim 0..10
  lead linear 2 - 0.1 * health + speed * 4 + 3 ^ rage + reach * rage
  flat constant 5
  idle linear 7 * speed
WHEN 2 * health < 30 SET rage = rage + 10

IF danger[enemy] IS high AND NOT cornered THEN raid[enemy] WITH keen EVERY 30
IF 50 > health - 2 * rage AND speed < -reach THEN escape WITH keen
IF health IS low THEN avoid raid[enemy] WITH 0.7
IF dying THEN hide LOCKED
IF since(hit) > 12 THEN aim IS lead LOCKED
ALWAYS aim IS flat

sequence raid
  hit(force = 50 + rage) FOR 20 IF speed > 30
  circle UNTIL elapsed() > 100
behavior escape
  do bargain EVERY 40 IF gold > 60
  run
behavior bargain
  bribe(amount = gold / 2)
  beg

steer toward enemy spread sum enemy (9 IF health[enemy] > 70) radius 2 * reach IF health > 80
"""


@pytest.fixture
def team(write):
    def team(text=BRAIN):
        found = find_team(str(write("a.brain", text)), problems := Problems())
        problems.raise_errors()
        return found

    return team


def changed_lines(genome, genes):
    before = genome.statements.texts["a.brain"].splitlines()
    return [new for old, new in zip(before, genome.texts(genes)["a.brain"].splitlines(), strict=True) if old != new]


@pytest.mark.parametrize(
    ("part", "lines"),
    [
        ("numbers", ["number reach 1.8 WITHIN 1..6", "number keen 0.35 WITHIN 0..1"]),
        (
            "weights",
            [
                "number keen 0.35 WITHIN 0..1",
                "IF health IS low THEN avoid raid[enemy] WITH 0.23",
                "ALWAYS aim IS flat WITH 0.63",
            ],
        ),
        ("terms", ["  high rising reach 7.7", "  low falling 17 edge", "  flat constant 3.8"]),
        (
            "thresholds",
            [
                "define cornered = count enemy (distance(self, enemy) < 18) > 1",
                "WHEN 2 * health < 26 SET rage = rage + 10",
                "IF 44 > health - 2 * rage AND speed < -reach THEN escape WITH keen",
                "  hit(force = 50 + rage) FOR 20 IF speed > 26",
                "  circle UNTIL elapsed() > 88",
                "  do bargain EVERY 40 IF gold > 53",
                "steer toward enemy spread sum enemy (9 IF health[enemy] > 70) radius 2 * reach IF health > 70",
            ],
        ),
        (
            "steering",
            [
                "steer toward enemy spread sum enemy (9 IF health[enemy] > 70) radius 1.4 * reach strength 0.7 "
                "IF health > 80"
            ],
        ),
    ],
)
def test_each_part_changes_only_its_own_characters(team, part, lines):
    genome = Genome(team(), [part])
    assert changed_lines(genome, dict.fromkeys(genome.keys, -1.0)) == lines


def test_coefficients_move_by_their_ranges_and_may_change_sign(team):
    assert Genome(team(), ["outputs"]).keys == []  # a locked rule reads the one linear term that is read
    genome = Genome(team(BRAIN.replace("lead LOCKED", "lead")), ["outputs"])
    assert changed_lines(genome, dict.fromkeys(genome.keys, -10.0)) == [
        "  lead linear -10 + 0.02 * health + speed * -0.8 + 3 ^ rage + reach * rage"
    ]


def test_no_point_passes_a_value_that_a_named_one_can_take(team):
    genome = Genome(team(), ["terms"])
    genes = {key: -50.0 if "danger" in key else 50.0 for key in genome.keys if "aim" not in key}
    assert changed_lines(genome, genes) == ["  high rising reach 6", "  low falling 40 edge"]


def test_a_run_of_an_older_format_goes_on_tuning_unread_terms(team):
    genome = Genome(team(), ["terms"], unread_terms=True)
    assert "  wild rising 6.85 8.85" in changed_lines(genome, dict.fromkeys(genome.keys, -1.0))


def test_behaviors_are_reordered_and_sequences_are_not(team):
    genome = Genome(team(), ["order"])
    genes = {key: -10.0 * at for at, key in enumerate(genome.keys)}
    reordered = ["  run", "  do bargain EVERY 40 IF gold > 60", "  beg", "  bribe(amount = gold / 2)"]
    assert changed_lines(genome, genes) == reordered


def test_an_outputs_term_is_never_squeezed_to_nothing(team):
    genome = Genome(team("output aim 0..10\n  mid triangle 4 5 6\nALWAYS aim IS mid\n"), ["terms"])
    assert changed_lines(genome, dict.fromkeys(genome.keys, 60.0)) == ["  mid triangle 8.5 9.5 10"]


def test_discovery_keeps_what_other_lines_need_and_rules_that_share_a_number(team):
    found = team()
    discovery, (raid, escape, _) = Discovery(found, lambda *_: None, 0), found.brains[0].rules
    assert discovery.without([escape]) is None and discovery.without([raid, escape]) is None
    found = team(BRAIN.replace("escape WITH keen", "escape") + "ALWAYS bargain WITH 0.1\n")
    change = Discovery(found, lambda *_: None, 0).without(found.brains[0].rules)
    assert list(revised(found, change.texts).brains[0].behaviors) == ["raid", "bargain"]


def without_numbers(text):
    """What evolution must leave as it is: lines, in any order, but for their values and the defaults written out."""
    text = re.sub(r"[-+] ?(?=[\d.])|(?<![\w.])[\d.]+(e[-+]?\d+)?", "", text)
    return sorted(re.sub(r"\s|WITH(?!IN)|strength", "", line) for line in text.splitlines())


def sequences_in(brain):
    return [[line.action.name for line in each.lines] for each in brain.behaviors.values() if each.is_sequence]


@pytest.mark.parametrize("seed", range(6))
def test_random_brains_evolve_soundly(team, seed):
    text, chance = random_brain(seed, outputs=seed % 2 == 0, steering=seed % 3 == 0), random.Random(seed)
    genome = Genome(found := team(text), PARTS)
    constants = {key: number.value for key, number in found.brains[0].numbers.items() if not number.is_tunable}
    for size in (1, 30):
        texts = genome.texts({key: chance.gauss(0, size) for key in genome.keys})
        (mutant,) = revised(found, texts).brains
        assert without_numbers(texts["a.brain"]) == without_numbers(text)
        assert sequences_in(mutant) == sequences_in(found.brains[0])
        assert all(mutant.numbers[key].value == value for key, value in constants.items())
    sound = 0
    for change in Discovery(found, lambda *_: None, seed).changes(10):
        try:
            (changed,) = revised(found, change.texts).brains
        except CunningError:
            continue
        sound += 1
        assert all(own in sequences_in(found.brains[0]) for own in sequences_in(changed))
    assert sound >= 7


@pytest.mark.parametrize("seed", range(6))
def test_each_behavior_of_a_random_brain_can_be_tried_alone(team, seed):
    found = team(random_brain(seed))
    for name in {rule.conclusion.name.key for rule in found.brains[0].rules} | set(found.brains[0].behaviors):
        alone = found.with_only(name)
        agent = Brain(alone.brains[0], team=alone).agent()
        for now, scene in random_timeline(seed, 3):
            assert (agent.decide(scene, now).behavior or name).lower() == name
