import math
import sys
from pathlib import Path
from typing import Annotated

import typer

from cunning.base.files.text import reading_as
from cunning.cli.console import Encoding, Json, print_json, reporting_errors, say


def evaluate(
    file: Annotated[Path, typer.Argument(metavar="FILE.fll", help="A FuzzyLite engine, or a brain with outputs.")],
    rows: Annotated[Path, typer.Argument(metavar="ROWS", help="Its inputs, as FLD or CSV.")],
    encoding: Encoding = None,
    as_json: Json = False,
) -> None:
    """Work out a brain's numeric outputs for each row of a table.

    \b
    Example:
      cunning eval dimmer.fll inputs.csv
    """
    from cunning.agent.loading import read_model

    with reporting_errors(as_json), reading_as(encoding):
        model = read_model(file)
        from cunning.agent.output_table import TableEvaluator

        found = TableEvaluator(model).evaluate(rows)
        for number in found.totals:
            say(f"{rows}:{number}: this row of totals is left out")
        if as_json:
            values = (
                [value if math.isfinite(value) else None for value in column] for column in found.outputs.values()
            )
            print_json({"rows": [dict(zip(found.outputs, row, strict=True)) for row in zip(*values, strict=True)]})
            return
        separator, columns = " " if found.separator == " " else ",", [*found.inputs.values(), *found.outputs.values()]
        line = separator.join("%s" if column and isinstance(column[0], str) else "%.10g" for column in columns) + "\n"
        print(*found.inputs, *found.outputs, sep=separator)
        sys.stdout.writelines(line % row for row in zip(*columns, strict=True))
