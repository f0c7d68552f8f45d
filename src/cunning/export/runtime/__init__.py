"""What every export runs, written once in the little Python that `export.printer` can translate. It is read, never run.

A variable is declared with its type, and lives in its block. A bare string is a comment. `if brain.HAS_...` is
settled at export, and whatever is then unused is left out. Names with no underscore before them are the game's to use.
A constant of `agent.learning` is written out as its number.
"""
