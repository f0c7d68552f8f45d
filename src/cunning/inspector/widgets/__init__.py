"""The parts of the page that know nothing of fights."""
