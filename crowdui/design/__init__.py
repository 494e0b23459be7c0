"""What to ask: the worker model, partitions, their accuracy, the search, pay rules and wording."""
