"""Audits: picking a sample to check, and the shares and accuracy that it shows."""
