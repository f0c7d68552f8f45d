"""What the four built-in worlds share: running brains inside a compiled loop, and recording it."""
