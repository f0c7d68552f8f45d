"""Argument parsing and printing, a file per command."""
