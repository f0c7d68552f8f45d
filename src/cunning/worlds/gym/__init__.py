"""Gymnasium and PettingZoo environments as games for brains to play."""
