"""Answers from the objects that a fixed camera saw: who they are, and what their paths say."""
