"""Plain torch parts, which know nothing of spaCy's pipelines."""
