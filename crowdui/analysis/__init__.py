"""Simulate, fit, plan, stop, pay, compare and report."""
