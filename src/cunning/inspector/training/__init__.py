"""Runs in the page: starting them, listing them, and taking what they learned."""
