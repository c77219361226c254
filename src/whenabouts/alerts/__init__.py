"""Tells of each new match once: on the screen, and to a phone."""
