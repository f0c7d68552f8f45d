"""Why a decision came out as it did: its trace, and that trace in words."""
