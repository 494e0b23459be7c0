"""The designer widget."""
