"""The weights nearest to some others that meet a constraint, as a mixed-integer linear program.

It counts in the steps in which a file holds each weight, so its answer needs no rounding.
"""

import math
from collections.abc import Mapping, Sequence

import numpy as np

from cunning.agent.learning.contract import Weights
from cunning.lab.correct.constraints import ALWAYS, NEVER, AllOf, AnyOf, Constraint, Linear, Positive
from cunning.language.rules import Parameter
from cunning.language.writer import decimals_of

_TIE = 5e-10  # scores are compared in billionths
_COST_OF_A_LINE = 0.01  # in thousandths of a range: it only breaks ties
_MAX_NODES = 5000  # a limit of work and not of time, so that one seed gives one run


def nearest_weights(
    constraint: Constraint, start: Weights, free: Mapping[int, Parameter], margin: float
) -> Weights | None:
    """Only the `free` ones move. A score that must be higher than another leads by `margin` steps of a weight."""
    program = _Program(start, free, margin)
    if (simple := program.simplified(constraint)) == NEVER:
        return None
    program.require(simple, None)
    return program.solve()


class _Program:
    def __init__(self, start: Weights, free: Mapping[int, Parameter], margin: float) -> None:
        self._start, self._free, self._margin = start, free, margin
        self._costs: list[float] = []  # by variable. Each is a whole number from 0 to its limit
        self._limits: list[float] = []
        self._rows: list[tuple[dict[int, float], float]] = []  # each sum is at least that number
        self._moves: dict[int, dict[int, float]] = {}  # by weight: how many steps it moves, as a sum of variables

    def simplified(self, constraint: Constraint) -> Constraint:
        """Without the parts that the bounds alone decide."""
        if isinstance(constraint, Positive):
            least, most = self._extremes(constraint.value)
            needed = -_TIE if constraint.or_zero else _TIE
            return ALWAYS if least > needed else NEVER if most < needed else constraint
        neutral, deciding = (ALWAYS, NEVER) if isinstance(constraint, AllOf) else (NEVER, ALWAYS)
        parts = []
        for part in map(self.simplified, constraint.parts):
            if part == deciding:
                return deciding
            if part != neutral:
                parts.append(part)
        return parts[0] if len(parts) == 1 else type(constraint)(tuple(parts))

    def require(self, constraint: Constraint, switch: int | None) -> None:
        """With a `switch`, only while that variable is 1."""
        if isinstance(constraint, Positive):
            self._require_positive(constraint, switch)
        elif isinstance(constraint, AnyOf):
            switches = [self._variable(1) for _ in constraint.parts]
            row = dict.fromkeys(switches, 1.0)
            self._rows.append((row, 1.0) if switch is None else (row | {switch: -1.0}, 0.0))
            for part, own in zip(constraint.parts, switches, strict=True):
                self.require(part, own)
        else:
            for part in constraint.parts:
                self.require(part, switch)

    def solve(self) -> Weights | None:
        from scipy.optimize import Bounds, LinearConstraint, milp  # slow to import
        from scipy.sparse import csr_array

        if not self._rows:
            return self._start
        entries = [(value, at, variable) for at, (row, _) in enumerate(self._rows) for variable, value in row.items()]
        values, rows, columns = zip(*entries, strict=True)
        matrix = csr_array((values, (rows, columns)), shape=(len(self._rows), len(self._costs)))
        found = milp(
            self._costs,
            constraints=LinearConstraint(matrix, [least for _, least in self._rows]),
            integrality=np.ones(len(self._costs), int),
            bounds=Bounds(0, self._limits),
            options={"mip_rel_gap": 0.0, "node_limit": _MAX_NODES, "presolve": False},
        )
        if found.x is None:
            return None
        weights, counts = self._start.copy(), np.round(found.x).tolist()
        for at, move in self._moves.items():
            if steps := sum(size * counts[variable] for variable, size in move.items()):
                weights[at] = round(float(weights[at]) + steps * self._step(at), decimals_of(self._free[at])) + 0.0
        return weights

    def _extremes(self, value: Linear) -> tuple[float, float]:
        least = most = value.at(self._start)
        for at in value.slopes.keys() & self._free.keys():
            changes = [value.slopes[at] * (bound - self._start[at]) for bound in self._free[at].bounds]
            least, most = least + min(changes), most + max(changes)
        return least, most

    def _require_positive(self, constraint: Positive, switch: int | None) -> None:
        value = constraint.value
        slopes = {at: slope * self._step(at) for at, slope in value.slopes.items() if at in self._free}
        unit, now = max(map(abs, slopes.values())), value.at(self._start)
        needed = 0.0 if constraint.or_zero and self._margin < 1.0 else max(self._margin * unit, 4 * _TIE)
        if now > (-_TIE if constraint.or_zero else _TIE):  # what holds as it is needs no margin
            needed = min(needed, now)
        row = {key: slope * size / unit for at, slope in slopes.items() for key, size in self._move(at).items()}
        slack = (needed - self._extremes(value)[0]) / unit
        if switch is None:
            self._rows.append((row, (needed - now) / unit))
        else:
            self._rows.append((row | {switch: -slack}, (needed - now) / unit - slack))

    def _move(self, at: int) -> dict[int, float]:
        """The first step each way is a variable of its own, as it is shorter from a value with more decimals."""
        if at not in self._moves:
            step, parameter, move, firsts = self._step(at), self._free[at], dict[int, float](), []
            cost = 1000 * step / parameter.scale
            for sign, bound in zip((-1, 1), parameter.bounds, strict=True):
                here, last = round(sign * self._start[at] / step, 6), math.floor(round(sign * bound / step, 6))
                if (further := last - (nearest := math.floor(here) + 1)) >= 0:
                    first = self._variable(1, cost * (nearest - here) + _COST_OF_A_LINE)
                    rest = self._variable(further, cost)
                    self._rows.append(({first: further, rest: -1.0}, 0.0))
                    move |= {first: sign * (nearest - here), rest: float(sign)}
                    firsts.append(first)
            self._rows.append((dict.fromkeys(firsts, -1.0), -1.0))
            self._moves[at] = move
        return self._moves[at]

    def _step(self, at: int) -> float:
        return 10.0 ** -decimals_of(self._free[at])

    def _variable(self, limit: int, cost: float = 0.0) -> int:
        self._costs.append(cost)
        self._limits.append(limit)
        return len(self._costs) - 1


def distance(parameters: Sequence[Parameter], one: Weights, other: Weights) -> float:
    """The sum of the changes, each as a share of its range."""
    return sum(abs(float(one[at] - other[at])) / parameters[at].scale for at in np.flatnonzero(one != other).tolist())
