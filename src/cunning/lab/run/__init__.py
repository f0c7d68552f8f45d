"""What every kind of run shares: its folder, resuming, and the parts of its report."""
