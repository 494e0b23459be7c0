"""The search for the most accurate question."""
