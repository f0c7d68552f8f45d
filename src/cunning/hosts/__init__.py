"""Real games: a Python function, another process, a server for any language, and PettingZoo."""
