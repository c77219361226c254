"""Chapters with no list."""
