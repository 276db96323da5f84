"""Models that turn each word's vector into labels. Each owns its loss and its decoding."""
