"""What is seen, found with no training: the default grounder."""
