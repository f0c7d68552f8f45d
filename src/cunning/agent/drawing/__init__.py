"""What a game of the user's adds to the inspector's field."""
