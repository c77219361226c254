"""Grounding for a fixed camera, where the scene never changes and the evidence is in what passes through it."""
