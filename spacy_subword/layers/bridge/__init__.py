"""From torch modules to thinc models."""
