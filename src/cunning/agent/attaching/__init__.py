"""`cunning.attach`: the side of a running game that sends its decisions to the inspector."""
