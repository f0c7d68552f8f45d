"""A campaign in the real engine: one player against a squad that learns, level after level."""
