"""Builds, stores and looks up tracks."""
