"""Slow grounders that look at the best videos, and what holds any grounder to the protocol."""
