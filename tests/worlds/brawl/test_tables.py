"""Every cell of the paper's three tables, typed from the paper, against the stock brains."""

import itertools

import pytest

import cunning
from cunning.worlds.catalog import stock_teams

NAMES = {
    "RW": "RunAway",
    "AD": "AvoidDefense",
    "BD": "BlockDefense",
    "PW": "PunchWeak",
    "PE": "PunchMedium",
    "PS": "PunchStrong",
    "KE": "KickMedium",
    "KS": "KickStrong",
    "RA": "RunAway",
    "DF": "Defense",
    "OF": "Offense",
}
PEAKS, TEAM_PEAKS = (0, 30, 50, 70, 100), (20, 50, 80)
TABLE_1 = ["RW RW RW RW RW", "AD BD RW RW RW", "PW PE PS BD AD", "PW PE PS KE BD", "PW PE PS KE KS"]
TABLE_2 = ["RA RA RA", "OF DF DF", "OF OF OF"]
TABLE_3 = ["RW RW RW RW RW RW RW RW", "RW AD BD PW PE PS PS PS", "RW AD PW PW PE PS KE KS"]


def cells(table, rows, columns):
    return [
        (row, column, NAMES[cell])
        for row, line in zip(rows, table, strict=True)
        for column, cell in zip(columns, line.split(), strict=True)
    ]


@pytest.fixture(scope="module")
def stock():
    return {
        file: cunning.load(stock_teams()[f"brawl/{file.split('/')[0]}"] / file.split("/")[1])
        for file in ("controller/fighter.brain", "coordinated/fighter.brain", "coordinated/coordinator.brain")
    }


def objective(stock, own, theirs):
    scene = {"self": {}, "friend": [{"health": own}] * 5, "enemy": [{"health": theirs}] * 5}
    return stock["coordinated/coordinator.brain"].decide(scene).action


@pytest.mark.parametrize(("own", "theirs", "action"), cells(TABLE_1, PEAKS, PEAKS))
def test_table_1(stock, own, theirs, action):
    assert (
        stock["controller/fighter.brain"].decide({"self": {"health": own}, "opponent": [{"health": theirs}]}).action
        == action
    )


@pytest.mark.parametrize(("own", "theirs", "expected"), cells(TABLE_2, TEAM_PEAKS, TEAM_PEAKS))
def test_table_2(stock, own, theirs, expected):
    assert objective(stock, own, theirs) == expected


@pytest.mark.parametrize(
    ("called", "chosen", "action"), cells(TABLE_3, ["RunAway", "Defense", "Offense"], list(NAMES.values())[:8])
)
def test_table_3(stock, called, chosen, action):
    own, theirs, _ = next(cell for cell in cells(TABLE_1, PEAKS, PEAKS) if cell[2] == chosen)
    scene = {"self": {"health": own, "objective": called}, "opponent": [{"health": theirs}]}
    assert stock["coordinated/fighter.brain"].decide(scene).action == action


def test_between_the_peaks_and_at_the_ends_the_strongest_printed_rule_wins(stock):
    printed = {(own, theirs): name for own, theirs, name in cells(TABLE_2, TEAM_PEAKS, TEAM_PEAKS)}
    nearest = {0: 20, 34: 20, 36: 50, 64: 50, 66: 80, 100: 80}
    for own, theirs in itertools.product(nearest, repeat=2):
        assert objective(stock, own, theirs) == printed[nearest[own], nearest[theirs]]
