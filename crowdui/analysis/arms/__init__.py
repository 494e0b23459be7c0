"""Comparing the arms of a pilot study."""
