"""What a corpus teaches the tokenizer. Nothing here is needed to cut text."""
