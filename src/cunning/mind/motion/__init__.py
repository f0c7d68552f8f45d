"""Potential fields, lines of sight and paths."""
