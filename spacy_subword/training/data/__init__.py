"""What a run learns from: its sentences, what is held out of them, and what the model records of them."""
