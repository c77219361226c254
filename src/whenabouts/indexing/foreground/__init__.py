"""Finds what moves before a fixed camera."""
