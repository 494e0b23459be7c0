"""A reader for each tool's export, and for plain tables."""
