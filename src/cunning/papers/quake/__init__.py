"""Q-learning in the real Quake III engine: duels with its bots, and a campaign."""
