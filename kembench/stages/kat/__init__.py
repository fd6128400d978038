"""Known answers, and agreement between implementations and the model."""
