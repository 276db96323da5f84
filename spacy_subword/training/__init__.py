"""From annotated files to a saved, packaged pipeline."""
