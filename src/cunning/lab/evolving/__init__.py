"""Runs of `evolve`: its settings and folder, the loops for brains and for scripts, and its report."""
