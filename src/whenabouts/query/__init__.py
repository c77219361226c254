"""What can be read from a sentence without a model."""
