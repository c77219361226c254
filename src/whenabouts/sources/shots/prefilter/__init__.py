"""Estimates every video's best score in a large library, without reading most of the tracks."""
