"""How to run it: the study, its items and gold, and the store of its answers and payments."""
