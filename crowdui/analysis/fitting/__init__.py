"""The parts of `fit`: tallies of a pilot, their likelihood, checks of the model, and the result."""
