"""Docs and their gold labels as arrays."""
