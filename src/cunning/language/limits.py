"""The sizes past which a brain or scene is refused. A file's own limit is `files.text.MOST_BYTES`."""

MOST_RULES = 5_000
MOST_NESTING = 64
MOST_VARIABLES = 4
MOST_OBJECTS = 1_000
MOST_BINDINGS = 10_000_000
MOST_INCLUDED_FILES = 64
MOST_MEASURES = 8
MOST_OUTPUTS = 32
MOST_SAMPLES = 4_000_000  # of all the terms of a brain's outputs
MOST_REPLACEMENTS = 256
MOST_OBJECTIVES = 64
MOST_Q_VALUES = 30_000_000  # states times columns
