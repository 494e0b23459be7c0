"""The annotator widget."""
