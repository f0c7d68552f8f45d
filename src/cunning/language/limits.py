"""The sizes past which a brain or scene is refused. A file's own limit is `base.files.text.MAX_BYTES`."""

MAX_RULES = 5_000
MAX_NESTING = 64
MAX_VARIABLES = 4
MAX_OBJECTS = 1_000
MAX_BINDINGS = 10_000_000
MAX_INCLUDED_FILES = 64
MAX_MEASURES = 8
MAX_OUTPUTS = 32
MAX_SAMPLES = 4_000_000  # of all the terms of a brain's outputs
MAX_REPLACEMENTS = 256
MAX_OBJECTIVES = 64
MAX_Q_VALUES = 30_000_000  # states times columns
