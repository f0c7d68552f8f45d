"""Starting a run from what a user asked for, or taking one up again."""
