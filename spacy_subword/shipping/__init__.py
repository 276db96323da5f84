"""Wheels and model cards."""
