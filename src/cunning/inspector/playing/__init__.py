"""Who and what plays the fights: a game's processes, matchups within a budget, and a person."""
