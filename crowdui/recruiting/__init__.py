"""Recruiting and paying on Prolific, through its API."""
