"""The results widget."""
