"""Selection and variation, on problems whose answers are known."""

import json
from dataclasses import asdict
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from cunning.base.errors import Problems
from cunning.base.files.text import TextFile
from cunning.lab.evolve.scripts.chromosome import GENES, chromosome_of, script_from
from cunning.lab.evolve.scripts.manager import BotManager
from cunning.lab.evolve.scripts.script_traits import SIZES
from cunning.lab.evolve.scripts.variation import at_random, better_half, mutated, offspring
from cunning.lab.evolve.strategy import CmaState, CmaStrategy
from cunning.language.formats.openkore.config import parse_config
from cunning.language.formats.openkore.lints import lint_config
from cunning.language.formats.openkore.script import script_of


def test_the_better_half_breeds():
    better, worse = better_half(np.array([3.0, 9.0, 1.0, 7.0, 5.0]))
    assert (better.tolist(), worse.tolist()) == ([1, 3, 4], [0, 2])


@pytest.mark.parametrize("blocks", [None, np.arange(200) // 50])
def test_two_children_share_out_their_parents_genes(blocks):
    parents, sizes = np.array([[0] * 200, [1] * 200]), np.full(200, 2)
    children = offspring(parents, sizes, 400, np.random.default_rng(0), blocks)
    assert np.mean(children[::2] + children[1::2] != 1) == pytest.approx(2 * 2.5 / 200, rel=0.15)  # the mutations
    assert children.mean() == pytest.approx(0.5, abs=0.01) and children.mean(axis=1).std() > 0.2


def test_a_mutation_stays_in_range_and_can_reach_every_value():
    rows = mutated(np.full((20_000, 5), 3), np.full(5, 8), np.random.default_rng(0))
    assert set(rows.ravel()) == set(range(8))


def test_the_papers_algorithm_solves_one_max():
    sizes, rng = np.full(40, 2), np.random.default_rng(1)
    bots = at_random(sizes, 16, rng)
    for _ in range(300):
        better, worse = better_half(bots.sum(axis=1).astype(float))
        bots[worse] = offspring(bots[better], sizes, 8, rng)
    assert bots.sum(axis=1).max() == 40


@pytest.mark.parametrize(("method", "noise"), [("paper", 0), ("guided", 0.5)])
def test_the_manager_finds_a_script_that_is_far_from_plain(method, noise):
    """The answer goes against all that the guide first believes: few skills, and long rests."""

    def worth(script):
        return script.settings["sitAuto_sp_lower"] / 10 + script.settings["sitAuto_hp_lower"] / 10 - len(script.casts)

    manager, rng = BotManager(method, 1, 16), np.random.default_rng(0)
    for _ in range(60 if method == "paper" else 40):
        manager.tell([worth(script) + rng.normal(0, noise) for script in manager.ask()])
    assert worth(manager.best()) >= 11  # of 12, where a random script has 0


def test_only_the_worse_half_of_those_that_reported_is_replaced():
    manager = BotManager("paper", 0, 6)
    before = [list(bot) for bot in manager.population.bots]
    manager.tell([5.0, None, 1.0, 9.0, 2.0, None])
    assert [old == new for old, new in zip(before, manager.population.bots, strict=True)] == [1, 1, 0, 1, 0, 1]
    assert manager.best() == script_from(before[3])


@given(st.tuples(*(st.integers(0, size - 1) for size in SIZES.tolist())))
def test_a_chromosome_becomes_a_config_that_reads_back_as_the_same_script(chromosome):
    script = script_from(chromosome)
    config = parse_config(TextFile(Path("config.txt"), script.text("Evolved."))).require_loadable()
    assert script_from(chromosome_of(script_of(config))) == script_of(config) == script
    lint_config(config, problems := Problems())
    assert not problems.warnings and len(chromosome) == len(GENES)


def minimised(cost, keys, generations, state=None, **options):
    strategy = CmaStrategy(keys, 16, state or CmaState(), **options)
    for _ in range(generations):
        strategy.tell([-cost(genes) for genes in strategy.ask()])
    return strategy.state


def valley(genes):
    return 100 * (genes["x"] + genes["y"] - 3) ** 2 + (genes["x"] - genes["y"] - 5) ** 2


def test_cma_finds_the_floor_of_a_slanted_valley():
    assert minimised(valley, "xy", 80, pull=0).centre == pytest.approx({"x": 4, "y": -1}, abs=1e-2)


def test_cma_sees_through_noise_and_leaves_idle_genes_near_the_text():
    rng, keys = np.random.default_rng(0), [str(number) for number in range(60)]
    centre = minimised(lambda genes: abs(genes["0"] - 4) + rng.normal(0, 1), keys, 100).centre
    assert centre.pop("0") == pytest.approx(4, abs=0.8) and np.std(list(centre.values())) < 2


def test_a_strategy_goes_on_from_plain_numbers_and_survives_other_arithmetic():
    saved = json.dumps(asdict(minimised(valley, "xy", 5)))
    assert minimised(valley, "xy", 5, CmaState(**json.loads(saved))).centre == minimised(valley, "xy", 10).centre
    elsewhere = CmaState(**json.loads(saved) | {"centre": {"x": 9.0, "y": 9.0}})
    assert minimised(valley, "xy", 0, elsewhere).centre == {"x": 9, "y": 9}
