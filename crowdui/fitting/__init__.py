"""Estimate the prior and the workers from a pilot."""
