"""Render a study into pages and platform bundles."""
