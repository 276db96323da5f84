"""The spaCy components and the tokenizer."""
