"""OpenKore's `config.txt`: read as that bot reads it, checked, turned into a brain, and written back."""
