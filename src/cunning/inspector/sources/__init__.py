"""Where the recording on show comes from: a built-in world, a user's game, or a file."""
