"""Keeps a long-running process from holding the same free memory once for each thread."""

import ctypes
import sys

_M_ARENA_MAX = -8


def share_free_memory() -> None:
    """Call it before any thread starts. glibc would give each a heap of its own, though Python's take turns anyway."""
    if sys.platform == "linux" and (set_option := getattr(ctypes.CDLL(None), "mallopt", None)):
        set_option(_M_ARENA_MAX, 1)
