"""Turn answers into labels, with a posterior for each and a table of the workers."""
