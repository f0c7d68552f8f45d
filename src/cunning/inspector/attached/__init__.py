"""The inspector as the child process of a running game, which has called `cunning.attach`."""
