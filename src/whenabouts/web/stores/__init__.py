"""The files that the page changes."""
