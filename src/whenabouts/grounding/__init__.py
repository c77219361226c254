"""Search, and the grounders that need no training."""
