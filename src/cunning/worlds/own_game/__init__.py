"""A user's own game as a world: a Python function or another program, played in worker processes."""
