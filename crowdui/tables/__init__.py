"""Files to frames and back, and the usual names of columns."""
