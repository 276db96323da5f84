"""Pure functions on words and labels."""
