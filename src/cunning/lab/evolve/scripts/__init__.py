"""Evolving OpenKore scripts with a genetic algorithm."""
