"""Vectors and character language models, learnt from raw text."""
