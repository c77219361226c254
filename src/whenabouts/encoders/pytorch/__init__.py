"""What runs on a GPU, through PyTorch."""
