"""Finding and loading pretrained subword vectors."""
