"""Errors that have an HTTP status of their own."""

from whenabouts.core.errors import InputError


class NotFoundError(InputError):
    pass


class ConflictError(InputError):
    """What was to be changed has been changed from elsewhere, or the change would contradict it."""
