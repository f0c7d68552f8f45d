"""One decision: a brain as tables, the kernel that interprets them, and its trace."""
