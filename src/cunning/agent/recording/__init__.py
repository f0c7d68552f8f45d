"""Recordings of fights: making them in a game, their file, and explaining a decision in one."""
