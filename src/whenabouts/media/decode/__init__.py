"""Decodes as little of a video as will show what happens in it."""
