"""Gives back to the system what loading a model has freed, which glibc would keep."""

import ctypes
import sys


def return_free_memory() -> None:
    if sys.platform == "linux" and (trim := getattr(ctypes.CDLL(None), "malloc_trim", None)):
        trim(0)
