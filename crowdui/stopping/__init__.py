"""Which items need more answers."""
