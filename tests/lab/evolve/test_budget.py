import json
import random
from dataclasses import replace
from pathlib import Path

import pytest

from cunning.lab.evolve.plan import default_tuning_fights, rounds_of, sizes_for
from cunning.lab.evolve.race import racers_for
from cunning.lab.evolve.settings import EvolutionSettings
from cunning.worlds.brawl.matchup import BrawlMatchup

BRAWL = ("evolve", "brawl/coordinated", "--against", "brawl/controller", "--judge-fights", 2, "--jobs", 1, "--json")
SETTINGS = EvolutionSettings("team", (), "cma", champions=3)


@pytest.fixture(autouse=True)
def _without_report(monkeypatch):
    monkeypatch.setattr("cunning.lab.evolve.report.evolved_report", lambda _: {})  # slow to draw


def test_any_plan_fits_its_budget_and_begins_as_a_larger_one_does():
    chance = random.Random(0)
    for _ in range(100):
        sizes = {
            "generations": chance.randint(1, 60),
            "population": chance.randint(4, 60),
            "fights_each": chance.randint(1, 12),
        }
        implied = sizes["generations"] * sizes["population"] * sizes["fights_each"]
        settings = replace(SETTINGS, discover=chance.random() < 0.5, champions=chance.randint(0, 9), **sizes)
        settings = replace(settings, tuning_fights=default_tuning_fights(settings))
        rounds = rounds_of(settings, has_exchanges=chance.random() < 0.5)
        spent = settings.tuning_fights + sum(r.population * r.fights_each + r.crowning + r.discovery for r in rounds)
        assert len(rounds) == sizes["generations"] and spent + rounds[-1].last_discovery <= rounds[-1].total == implied
    short, long = (rounds_of(replace(SETTINGS, fights=fights), True) for fights in (3000, 30_000))
    assert short == long[: len(short)] and 2850 < short[-1].total <= 3000 and long[-1].population == 48
    assert sizes_for(4000, 20, 0, 0) == {"population": 50, "fights_each": 4}
    assert sizes_for(4000, 20, 10, 0)["fights_each"] == 20 and racers_for(100, 2) == 15


@pytest.mark.parametrize(
    ("options", "budget"),
    [
        ("--fights 30", 30),
        ("--fights 140 --tuning-fights 9 --discover", 140),
        ("--fights 800 --population 4 --fights-each 24 --tuning-fights 0 --discover --against brawl/random", 800),
        ("--fights 60 --generations 2", 60),
        ("--generations 2 --population 4 --fights-each 1 --discover", 8),
        ("--generations 8 --population 4 --fights-each 31 --champions 1 --tuning-fights 16", 992),
    ],
)
def test_a_run_counts_every_fight_and_keeps_to_its_budget(cli, monkeypatch, options, budget):
    played, play = [], BrawlMatchup.play
    monkeypatch.setattr(BrawlMatchup, "play", lambda *given: played.append(1) or play(*given))
    result = cli(*BRAWL, *options.split())
    assert 0.6 * budget <= result["fights"] == len(played) - 1 - 4 * len(result["against"]) <= budget  # 1 warms up


def test_a_run_that_the_clock_ends_is_repeated_by_its_fights(cli, monkeypatch):
    """Each fight takes a second, and the summary has a row for what was only judged."""
    played, play = [], BrawlMatchup.play
    monkeypatch.setattr(BrawlMatchup, "play", lambda *given: played.append(1) or play(*given))
    monkeypatch.setattr("cunning.lab.run.request.monotonic", lambda: len(played))
    run = *BRAWL, "--population", 4, "--fights-each", 4, "--judge-against", "brawl/random"
    timed = cli(*run, "--minutes", 2, "--out", "timed")
    assert 60 < len(played) <= 120 and [each["trained"] for each in timed["pairings"]] == [True, False]
    assert 0.4 < timed["tuning_fights"] / timed["fights"] < 0.8
    again = cli(*run, *timed["repeat"].split(), "--out", "again")
    histories = [json.loads(Path(out, "evolution.json").read_text())["history"] for out in ("timed", "again")]
    assert histories[0] == histories[1] and again["repeat"] is None


def test_a_script_takes_a_budget_too(cli):
    hunt = "evolve", "hunt/untrained", "--population", 4, "--judge-fights", 1, "--method", "paper", "--json"
    result = cli(*hunt, "--fights", 5, "--fights-each", 2)
    assert (result["fights"], result["generations"]) == (4, 2)
