"""Errors, money, safe writing and the one reader of messy tables."""
