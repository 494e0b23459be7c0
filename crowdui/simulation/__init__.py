"""Simulated workers and their answers."""
