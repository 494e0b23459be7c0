"""Jupyter views, rich displays and notebooks."""
