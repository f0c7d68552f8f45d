"""What a column of a recording can hold, beside NumPy's own types."""

# A column of these kinds holds indices into the header's list of that name. An entity or a snapshot may be NONE.
CHARACTER, ENTITY, WORD, SNAPSHOT = "characters", "entities", "words", "snapshots"
FLAG, FLOAT, DOUBLE, LONG = "|b1", "<f4", "<f8", "<i8"
DECISION = "decisions"  # a row of that table, or NONE
