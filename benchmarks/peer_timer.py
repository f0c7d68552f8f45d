"""Run in the peers' own environment: peer_timer.py LIBRARY ENGINE.fll ROWS.fld

Prints JSON: the microseconds for one row, and for each row the sum of its rules' weighted matches.
"""

import functools
import json
import operator
import sys
import time
from pathlib import Path

import fuzzylite
import numpy as np


def by_pyfuzzylite(engine):
    def evaluate(row):
        for variable, value in zip(engine.input_variables, row, strict=True):
            variable.value = value
        engine.process()
        return engine.output_variables[0].value.item()

    return evaluate


def by_scikit_fuzzy(engine):
    """It has only Mamdani outputs, so it gets the smallest: three samples."""
    from skfuzzy import control

    inputs, choice, rules = {}, control.Consequent(np.linspace(0, 1, 3), "choice"), []
    choice["chosen"] = np.array([0.0, 1.0, 0.0])
    for variable in engine.input_variables:
        corners = np.unique([float(corner) for term in variable.terms for corner in term.parameters().split()])
        inputs[variable.name] = own = control.Antecedent(corners, variable.name)
        for term in variable.terms:
            own[term.name] = term.membership(corners)
    for rule in engine.rule_blocks[0].rules:
        clauses = (clause.split() for clause in rule.antecedent.text.split(" and "))
        terms = [~inputs[name][term] if hedges else inputs[name][term] for name, _, *hedges, term in clauses]
        rules.append(control.Rule(functools.reduce(operator.and_, terms), choice["chosen"] % rule.weight))
    simulation = control.ControlSystemSimulation(control.ControlSystem(rules), cache=False)
    simulation._flush_after_run, simulation._reset_simulation = 10**9, lambda: None  # or it would erase the matches

    def evaluate(row):
        simulation.inputs(dict(zip(inputs, row, strict=True)))
        simulation.compute()
        return float(sum(rule.consequent[0].activation[simulation] for rule in rules))

    return evaluate


def main() -> None:
    library, engine, table = sys.argv[1:]
    make, count = {"pyfuzzylite": (by_pyfuzzylite, 50), "scikit-fuzzy": (by_scikit_fuzzy, 10)}[library]
    evaluate = make(fuzzylite.FllImporter().from_file(engine))
    rows = [list(map(float, line.split())) for line in Path(table).read_text().splitlines()[1 : 1 + count]]
    evaluate(rows[-1])
    started = time.perf_counter()
    sums = list(map(evaluate, rows))
    print(json.dumps({"microseconds": 1e6 * (time.perf_counter() - started) / len(rows), "sums": sums}))


if __name__ == "__main__":
    main()
