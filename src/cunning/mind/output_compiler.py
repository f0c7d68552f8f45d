"""Compiles a brain's numeric outputs into tables. Shapes are sampled here, once, unless learning tunes them."""

from typing import Any, cast

import numpy as np

from cunning.base.kernel.records import array_of, new_record
from cunning.language.arithmetic import linear_form
from cunning.language.declarations import Output, Term
from cunning.language.model import BrainModel
from cunning.mind.outputs import Aggregation, Conclusion, Defuzzifier, Factor, OutputRecord, OutputTables, sample
from cunning.mind.programs import Programs
from cunning.mind.rows import Row, Rows, Scope
from cunning.mind.tables import Clause


def compile_outputs(model: BrainModel, first_rule: int, rows: Rows, programs: Programs, scope: Scope) -> None:
    setters: dict[tuple[str, str], list[int]] = {}
    for index, rule in enumerate(model.output_rules, start=first_rule):
        for name, term in rule.settings:
            setters.setdefault((name.key, term.key), []).append(index)
    for key, output in model.outputs.items():
        first = len(rows.conclusions)
        method, aggregation = Defuzzifier[str(output.by).upper()], Aggregation[str(output.aggregation).upper()]
        is_sugeno = method == Defuzzifier.AVERAGE
        joins_degrees = is_sugeno or aggregation == Aggregation.MAXIMUM  # or else each rule has its own shape
        for term_key, shape in output.terms.items():
            if rules := setters.get((key, term_key)):
                if is_sugeno:
                    row = _linear(shape, rows, programs, scope)
                else:
                    row = (
                        _tuned(shape, output, rows, programs, scope)
                        if shape.tuned
                        else _sampled(shape, output, rows, programs)
                    )
                rows.conclusions += [row | {"rule": rule, "joins_next": joins_degrees} for rule in rules]
                rows.conclusions[-1]["joins_next"] = False
        rows.outputs.append(
            {"method": method, "aggregation": aggregation, "scales": output.implication == "product"}
            | {"low": output.low, "high": output.high, "default": output.default}
            | {
                "samples": 0 if is_sugeno else output.samples,
                "is_tuned": any(term.tuned for term in output.terms.values()),
            }
            | {"first_conclusion": first, "last_conclusion": len(rows.conclusions)}
        )


def output_tables_of(rows: Rows) -> OutputTables:
    outputs, conclusions = array_of(OutputRecord, rows.outputs), array_of(Conclusion, rows.conclusions)
    samples = cast(Any, np.concatenate([np.empty(0), *rows.samples]))
    return OutputTables(outputs, conclusions, array_of(Factor, rows.factors), samples)


def _linear(term: Term, rows: Rows, programs: Programs, scope: Scope) -> Row:
    first, form = len(rows.factors), linear_form(term.formula)
    if form is None or not all(programs.clauses.is_sensed(reading) for reading, _ in form[1]):
        return _computed(programs.program(scope, term.formula))
    rows.factors += ({"operand": programs.clauses.operand(each, scope), "factor": factor} for each, factor in form[1])
    return {"constant": form[0], "first": first, "last": len(rows.factors)}


def _tuned(term: Term, output: Output, rows: Rows, programs: Programs, scope: Scope) -> Row:
    rows.tuned_samples += output.samples
    shape = {"kind": programs.clauses.shape_of(term)["kind"], "point_count": len(term.tuned)}
    samples = {"start": rows.tuned_samples - output.samples, "last": output.samples}
    return _computed(programs.program(scope, *term.tuned)) | shape | samples


def _computed(program: Row) -> Row:
    return {"first_operation": program["start"], "last_operation": program["stop"]}


def _sampled(term: Term, output: Output, rows: Rows, programs: Programs) -> Row:
    shape, heights = new_record(Clause, **programs.clauses.shape_of(term)), np.empty(output.samples)
    sample(shape, cast(Any, np.array(rows.points, float)), output.low, output.high, cast(Any, heights))
    start, above_zero = sum(map(len, rows.samples)), np.flatnonzero(heights)
    rows.samples.append(heights)
    return {"start": start, "first": above_zero.min(initial=output.samples), "last": above_zero.max(initial=-1) + 1}
