"""The neural networks, as torch modules and as thinc models."""
