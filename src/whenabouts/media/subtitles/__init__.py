"""Reads subtitles, inside a file or beside it."""
