"""How each built-in world looks: its state, as the rows of a recording."""
