"""Cross-validation, sweeps, and the executor that spreads them."""
