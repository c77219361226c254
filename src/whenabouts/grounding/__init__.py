"""The grounders that need no training."""
