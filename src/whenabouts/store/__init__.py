"""The index folder and its catalog."""
