"""Tunes the C allocator for a process that keeps making and dropping buffers of a few megabytes."""

import ctypes
import platform

_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD = -1, -3  # from glibc's malloc.h
_LARGEST_REUSED_BYTES = 32 * 2**20  # glibc's own ceiling
_MOST_KEPT_BYTES = 128 * 2**20


def reuse_freed_memory() -> None:
    """By default glibc hands such buffers back to the kernel, and each new one page-faults its way in."""
    if platform.libc_ver()[0] == "glibc":
        libc = ctypes.CDLL(None)
        libc.mallopt(_M_MMAP_THRESHOLD, _LARGEST_REUSED_BYTES)
        libc.mallopt(_M_TRIM_THRESHOLD, _MOST_KEPT_BYTES)
