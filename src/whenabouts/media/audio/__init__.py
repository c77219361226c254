"""Reads the sound of a file."""
