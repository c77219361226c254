"""Keeps glibc from holding on to freed memory, which it does for each thread apart."""

import ctypes
import platform
from collections.abc import Iterator
from contextlib import contextmanager

_TRIM_THRESHOLD, _MMAP_THRESHOLD = -1, -3  # mallopt's numbers for them
_MEGABYTE = 1024 * 1024


@contextmanager
def giving_back_large_blocks() -> Iterator[None]:
    _set_thresholds(own_mapping=4 * _MEGABYTE, unused=_MEGABYTE)
    try:
        yield
    finally:
        _set_thresholds(own_mapping=32 * _MEGABYTE, unused=64 * _MEGABYTE)  # what it raises them to by itself


def _set_thresholds(own_mapping: int, unused: int) -> None:
    if platform.libc_ver()[0] == "glibc":
        mallopt = ctypes.CDLL(None).mallopt
        mallopt(_MMAP_THRESHOLD, own_mapping)
        mallopt(_TRIM_THRESHOLD, unused)
