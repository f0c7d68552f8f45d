"""The papers' experiments, and the real games in which they were made. A game of your own needs nothing here."""
