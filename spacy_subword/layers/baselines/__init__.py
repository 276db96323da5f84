"""The other lemmatizers of Toporkov and Agerri, for comparison."""
