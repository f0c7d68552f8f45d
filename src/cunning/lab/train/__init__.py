"""`cunning train`: the learners of weights and Q-tables, and their reports."""
