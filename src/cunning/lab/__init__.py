"""Matches, training runs and reports, in whatever world it is handed."""
