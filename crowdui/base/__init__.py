"""Errors, safe writing, money, and helpers for numbers, arrays, text and summaries."""
