"""Fine-tuning that keeps what the model knew, without the files that it learnt it from."""
