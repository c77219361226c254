"""Finds the videos in a folder."""
