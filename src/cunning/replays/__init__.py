"""Fights as they were seen: filmed in a world or recorded in a game, saved, and explained."""
