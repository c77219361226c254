"""Arithmetic on scored moments, from any source: and, without, before, after, and in order."""
