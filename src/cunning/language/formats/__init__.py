"""Other people's files, read as brains."""
