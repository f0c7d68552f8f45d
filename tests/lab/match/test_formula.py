import pytest

from cunning.base.errors import CunningError
from cunning.lab.match.formula import formula, is_formula

MEASURES = {"EXP": 900.0, "deaths": 3.0, "zero": 0.0}


@pytest.mark.parametrize(
    ("text", "value"),
    [("exp / Deaths^2", 100), ("-2^2 + max(1, zero, -5) * 3", -1), ("sqrt(exp) − 10 * (deaths > 2)", 20)],
)
def test_arithmetic(text, value):
    assert formula(text).value(MEASURES) == value


@pytest.mark.parametrize(
    ("text", "told"),
    [
        ("__import__('os').getcwd()", "cannot hold"),
        ("exp.real", "cannot hold 'exp.real'"),
        ("[exp for _ in zero]", "cannot hold"),
        ("'a' * 9", "cannot hold"),
        ("exp /", "cannot be read"),
        ("0,5 * exp", "a decimal with a point"),
        ("exp / zero", "divides by zero where exp is 900 and zero is 0"),
        ("9^9^9^9", "has no value"),
        ("log(zero)", "has no value"),
        ("exp - death", "did you mean 'deaths'"),
        ("-" * 400 + "1", "over the limit"),
    ],
)
def test_anything_else_is_refused(text, told):
    with pytest.raises(CunningError, match=told):
        formula(text).value(MEASURES)


def test_a_measure_whose_name_looks_like_a_formula_is_still_that_measure():
    assert not is_formula("Gold-Found", ["gold-found"]) and is_formula("gold-found", ["gold", "found"])
