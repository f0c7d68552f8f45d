"""A first brain for a user's game, from watching a few of its fights."""
