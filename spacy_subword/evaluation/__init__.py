"""Metrics, significance tests and reports, for any spaCy pipeline."""
