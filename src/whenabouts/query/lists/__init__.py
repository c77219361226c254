"""Reads a recipe, an agenda or a script as a list of steps."""
