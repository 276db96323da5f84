"""Subword POS tagging, lemmatization and entity recognition for spaCy."""
