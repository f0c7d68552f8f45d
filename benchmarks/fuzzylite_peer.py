"""A brain's rules as an engine for fuzzylite: the C++ program, and the Python libraries."""

import itertools
import json
import math
import random
import subprocess
from pathlib import Path

from cunning.language.declarations import Sense
from cunning.language.expressions import conjuncts
from cunning.language.model import BrainModel

ENEMIES = 3
_FAR_OUT = 1000.0


class Peer:
    """fuzzylite has no objects, so each rule is written out for each enemy (section 5.1 of the thesis).

    It gets the cheapest setting that it has: constant conclusions, one output, and no behaviors.
    The output is the sum of the rules' weighted matches.
    """

    def __init__(self, brain: BrainModel, folder: Path, rows: int = 20_000) -> None:
        self._engine, self._table, self._rows = folder / "engine.fll", folder / "inputs.fld", rows
        inputs, rules = {}, []
        for rule in brain.rules:
            for chosen in itertools.product(range(ENEMIES), repeat=len(rule.variables)):
                bound = dict(zip(rule.variables, chosen, strict=True))
                clauses = []
                for clause in conjuncts(rule.condition):
                    name = f"{clause.reading.sense.key}_{bound.get(clause.reading.variable, 'self')}"
                    inputs[name] = brain.senses[clause.reading.sense.key]
                    clauses.append(" ".join([name, "is", *map(str.lower, clause.hedges), clause.term.key]))
                rules.append(f"  rule: if {' and '.join(clauses)} then choice is chosen with {rule.weight}")
        self.rule_count, self._inputs = len(rules), inputs
        lines = ["Engine: peer"]
        for name, sense in inputs.items():
            lines += [f"InputVariable: {name}", f"  range: {-_FAR_OUT} {_FAR_OUT}", *_terms(sense)]
        lines += ["OutputVariable: choice", "  range: 0 1000", "  defuzzifier: WeightedSum TakagiSugeno"]
        lines += ["  default: 0", "  term: chosen Constant 1", "RuleBlock: rules", "  conjunction: Minimum"]
        self._engine.write_text("\n".join([*lines, "  activation: General", *rules, ""]))
        draws = random.Random(0)
        table = (" ".join(str(_value(sense, draws)) for sense in inputs.values()) for _ in range(rows))
        self._table.write_text("\n".join([" ".join(inputs), *table, ""]))

    def scenes(self) -> list[dict]:
        """The rows of its table of inputs, as a brain's scenes."""
        names, *rows = (line.split() for line in self._table.read_text().splitlines())
        scenes = []
        for row in rows:
            scenes.append(scene := {"self": {}, "enemy": [{} for _ in range(ENEMIES)]})
            for name, text in zip(names, row, strict=True):
                sense, owner = self._inputs[name], name.rpartition("_")[2]
                value = list(sense.labels.values())[int(text)].text if sense.labels else float(text)
                (scene["self"] if owner == "self" else scene["enemy"][int(owner)])[sense.name.text] = value
        return scenes

    def in_python(self, python: Path, library: str) -> tuple[float, list[float]]:
        """The microseconds for one evaluation by a library that this interpreter has, and its first answers."""
        command = [python, Path(__file__).with_name("peer_timer.py"), library, self._engine, self._table]
        found = json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout)
        return found["microseconds"], found["sums"]

    def answers(self) -> list[float]:
        """The C++ program's, for each row."""
        out = self._table.with_name("answers.fld")
        options = ["-of", "fld", "-decimals", "9", "-dheader", "false", "-dinputs", "false"]
        subprocess.run(["fuzzylite", "-i", self._engine, "-d", self._table, "-o", out, *options], check=True)
        return list(map(float, out.read_text().split()))

    def microseconds(self) -> float:
        """For one evaluation of all the rules, by the C++ program's own benchmark command."""
        command = ["fuzzylite", "benchmark", self._engine, self._table, "1"]
        printed = subprocess.run(command, capture_output=True, text=True, check=True).stdout
        # Its header names columns that the row leaves out, so the row is read by position.
        *_, rules, _, evaluations, unit, nanoseconds, _, _, _ = printed.splitlines()[-1].split("\t")
        if (unit, int(rules), int(evaluations)) != ("nanoseconds", self.rule_count, self._rows):
            raise RuntimeError(f"fuzzylite did not run the engine as written:\n{printed}")
        return float(nanoseconds) / self._rows / 1000


def _terms(sense: Sense) -> list[str]:
    corners = {key: term.corners for key, term in sense.terms.items()}
    corners |= {key: (n - 0.5, n - 0.4, n + 0.4, n + 0.5) for n, key in enumerate(sense.labels)}
    finite = {key: [math.copysign(_FAR_OUT, c) if math.isinf(c) else c for c in each] for key, each in corners.items()}
    return [f"  term: {key} Trapezoid {' '.join(map(str, points))}" for key, points in finite.items()]


def _value(sense: Sense, draws: random.Random) -> float:
    if sense.labels:
        return draws.randrange(len(sense.labels))
    last = max(corner for term in sense.terms.values() for corner in term.corners if math.isfinite(corner))
    return round(draws.uniform(0, 1.1 * last), 3)
