"""What the views of a decision share: its headline, values and clauses, and its correction."""
