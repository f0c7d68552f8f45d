"""A brain's outputs for each row of a table."""

import math
from dataclasses import dataclass
from pathlib import Path
from typing import Any, cast

import numpy as np
from numpy.typing import NDArray

from cunning.errors import CunningError, Place
from cunning.files.table import Table, number_in, read_table
from cunning.language.model import BrainModel, Sense
from cunning.mind.compiler import compile_brains
from cunning.mind.packing import new_frame, new_shape
from cunning.mind.rows import infer_rows
from cunning.mind.scene import as_number, wrong_value
from cunning.mind.tables import NONE, SELF
from cunning.names import fold

_BLOCK = 128  # rows
_FLAGS = {"true": 1.0, "false": 0.0, "1": 1.0, "0": 0.0}


@dataclass(frozen=True)
class Evaluation:
    separator: str | None  # of the table that was read
    inputs: dict[str, list[Any]]
    outputs: dict[str, list[float]]  # NaN where there is no value


class Evaluator:
    def __init__(self, model: BrainModel) -> None:
        if not model.outputs:
            raise CunningError("this brain has no outputs to work out", Place(str(model.path)))
        positions = {rule: position for position, rule in enumerate(model.all_rules)}
        self._compiled = compile_brains([model], lambda _, rule: positions[rule])
        self._weights = np.array([rule.weight for rule in model.all_rules], float)
        self.layout = self._compiled.layouts[0]
        if others := sorted(group for group, _ in self.layout.output_needs if group != SELF):
            message = f"a row is one object, and these outputs read '{self.layout.classes[others[0]]}' too; use explain"
            raise CunningError(message, Place(str(model.path)))

    def outputs(self, rows: NDArray[np.float64]) -> NDArray[np.float64]:
        """From [row, sense] to [row, output]. A sense that is needed must not be NaN."""
        compiled, layout = self._compiled, self.layout
        frame = new_frame(new_shape([[] for _ in layout.classes], len(layout.senses), 0), _BLOCK)
        results = np.empty((len(rows), len(layout.model.outputs)))
        arrays: Any = (self._weights, frame, compiled.scratch(_BLOCK, 1), compiled.easel(_BLOCK), rows, results)
        if (faulty := infer_rows(compiled.tables, compiled.output_tables, *arrays)) != NONE:
            raise CunningError(f"row {faulty + 1} lacks a sense")
        return results

    def evaluate(self, path: Path) -> Evaluation:
        layout = self.layout
        needed = {column: layout.senses[column] for _, column in sorted(layout.output_needs)}
        table = read_table(path, [sense.name.text for sense in layout.senses], [s.name.text for s in needed.values()])
        rows, inputs = np.zeros((len(table.lines), len(layout.senses))), {}
        for column, sense in needed.items():
            rows[:, column] = _numbers(table, sense, layout.labels[column])
            labels, values = [label.text for label in sense.labels.values()], rows[:, column].tolist()
            inputs[sense.name.text] = [labels[int(value)] for value in values] if labels else values
        names = [output.name.text for output in layout.model.outputs.values()]
        return Evaluation(table.separator, inputs, dict(zip(names, self.outputs(rows).T.tolist(), strict=True)))


def _numbers(table: Table, sense: Sense, labels: list[str]) -> Any:
    cells = table.columns[sense.name.key]
    try:
        if sense.kind == "number" and not np.isnan(plain := np.array(list(map(float, cells)))).any():
            return plain
    except ValueError:
        pass  # and each cell gets a closer look
    numbers = []
    for row, cell in enumerate(cells):
        try:
            numbers.append(_number(cell.strip(), sense, labels, table.separator))
        except ValueError as fault:
            raise CunningError(f"{sense.name} {fault}", table.place(row)) from None
    return cast(Any, numbers)


def _number(cell: str, sense: Sense, labels: list[str], separator: str | None) -> float:
    value = (
        number_in(cell, separator) if sense.kind == "number" else _FLAGS.get(fold(cell), cell) if not labels else cell
    )
    if math.isnan(number := as_number(value, sense, labels)):
        raise ValueError(wrong_value(sense, value))
    return number
