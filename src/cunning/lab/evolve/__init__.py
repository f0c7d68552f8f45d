"""`cunning evolve`: evolving the numbers, the order and the rules of a team's brains."""
