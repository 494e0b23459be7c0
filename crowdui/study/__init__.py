"""How to run it: the study and its file, items, gold and cost."""
