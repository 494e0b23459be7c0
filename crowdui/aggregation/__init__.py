"""Turn answers into labels, with one module for each method."""
