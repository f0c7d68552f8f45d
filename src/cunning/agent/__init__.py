"""What a game holds: brains, their decisions, each character's memory, and teams."""
