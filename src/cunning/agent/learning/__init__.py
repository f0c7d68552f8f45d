"""Learning while a game runs, and saving what was learned."""
