"""One file a layer: its torch module and its registered thinc constructor."""
