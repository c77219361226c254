"""The files of labels that a user adds to, a verdict at a time."""
