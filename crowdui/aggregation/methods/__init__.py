"""A module for each method of aggregation."""
