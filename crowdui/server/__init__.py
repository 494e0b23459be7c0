"""Host a study's pages."""
