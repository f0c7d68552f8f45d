"""The shooter: duels and squad fights with Quake's weapons, and the pilot that also plays in the real engine."""
