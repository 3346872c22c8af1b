"""Whether the data folder's disk has room."""

import os
from pathlib import Path

FULL_BYTES = 16 * 2**20
"""Kafka and MongoDB are stopped while there is still room for them to stop cleanly."""
ROOM_BYTES = 64 * 2**20
"""Well above that, so that starting them does not fill it again."""

_BYTES_PER_FILE = 2**18


def free_bytes(folder: Path) -> int:
    """A disk that is running out of inodes counts as nearly full too."""
    disk = os.statvfs(folder)
    free = disk.f_bavail * disk.f_frsize
    # Some file systems have no limit on inodes, and report none.
    return min(free, disk.f_favail * _BYTES_PER_FILE) if disk.f_files else free


def has_less_than(size: int, folder: Path) -> bool:
    try:
        return free_bytes(folder) < size and os.statvfs(folder).f_blocks > 0
    except OSError:
        return False
