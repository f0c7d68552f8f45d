from pathlib import Path

PROJECT = Path(__file__).parents[1]
EXAMPLES = PROJECT / "examples"
SAMPLES = PROJECT / "tests" / "samples"
SHARED = PROJECT.parent / "shared"
