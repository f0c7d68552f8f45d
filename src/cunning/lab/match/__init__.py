"""Playing many fights and judging them: matches, tournaments, fitness and statistics."""
