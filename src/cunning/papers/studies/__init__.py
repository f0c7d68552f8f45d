"""The papers' experiments, repeated: one module a world."""
