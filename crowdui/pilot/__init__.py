"""Compare questions in a pilot study."""
