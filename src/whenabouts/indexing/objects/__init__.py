"""Finds the objects before a fixed camera, and follows them."""
