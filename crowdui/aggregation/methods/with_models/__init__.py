"""Bring models' predictions into the estimate of any method."""
