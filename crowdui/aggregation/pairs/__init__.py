"""Win rates, from answers that compare the two sides of a pair."""
