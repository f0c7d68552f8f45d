"""The world contract, and the worlds that keep it."""
