"""Layers that give each word a vector, one a file."""
