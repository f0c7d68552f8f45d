"""From a wrong decision to a case, the smallest change that meets it, and training that keeps it."""
