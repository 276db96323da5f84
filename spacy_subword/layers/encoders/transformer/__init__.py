"""A Hugging Face encoder as a layer."""
