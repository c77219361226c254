"""Whole runs of `eval` and `label`, for the commands, for Python and for `reproduce`."""
