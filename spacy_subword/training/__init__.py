"""From annotated files to a saved pipeline."""
