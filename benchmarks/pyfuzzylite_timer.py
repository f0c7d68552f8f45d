"""Run in pyfuzzylite's own environment. Prints an engine's number of rules, and the microseconds for one row."""

import sys
import time
from pathlib import Path

import fuzzylite

engine = fuzzylite.FllImporter().from_file(sys.argv[1])
rows = [list(map(float, line.split())) for line in Path(sys.argv[2]).read_text().splitlines()[1:101]]
engine.process()
started = time.perf_counter()
for row in rows:
    for variable, value in zip(engine.input_variables, row, strict=True):
        variable.value = value
    engine.process()
print(sum(rule.is_loaded() for rule in engine.rule_blocks[0].rules), 1e6 * (time.perf_counter() - started) / len(rows))
