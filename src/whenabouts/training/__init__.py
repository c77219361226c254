"""The one training loop, and its recipes. docs/training.md is the manual."""
