"""Errors whose message is written for the user: it names the cause, and the fix if there is one."""


class WhenaboutsError(Exception):
    """The base of every error that Whenabouts raises on purpose."""


class InputError(WhenaboutsError):
    """A query, an option or a labels file cannot be used."""


class VideoError(WhenaboutsError):
    """One video cannot be read. Work on the others can go on."""


class ModelError(WhenaboutsError):
    """A model cannot be downloaded, loaded or used for this job."""


class MissingExtraError(ModelError, InputError):
    """An optional part of the install is needed, for a model or for an option."""


class GpuError(ModelError):
    """A GPU that is there cannot run a model."""


class StorageError(WhenaboutsError):
    """The index, the model cache or an output file cannot be written or read."""


class LeftOutError(VideoError, StorageError):
    """A video is not searched, because what the index lacks of it cannot be written."""


class NotFoundError(InputError):
    """What was named is not there."""


class ConflictError(InputError):
    """What was to be changed has been changed from elsewhere, or the change would contradict it."""
