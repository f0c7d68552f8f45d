"""The teams' files as they are edited, swapped and compared."""
