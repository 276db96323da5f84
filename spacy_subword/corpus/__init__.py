"""Reading and writing annotated text."""
