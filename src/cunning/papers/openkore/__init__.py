"""Real OpenKore bots, reached through files and a small plugin."""
