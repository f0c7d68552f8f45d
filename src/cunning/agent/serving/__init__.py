"""`cunning serve`: agents for games in other languages, over JSON lines."""
