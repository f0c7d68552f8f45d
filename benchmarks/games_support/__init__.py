"""The parts of benchmarks/games.py that serve every game."""
