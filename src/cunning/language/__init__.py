"""Brain text to and from its model. Nothing here needs NumPy or Numba."""
