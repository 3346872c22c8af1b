"""When watchfiles looks at the file events that it has collected.

Left to itself it sleeps for one fixed step before each look, and hands over a batch only when a second look finds no
more. A step that is short enough for a save costs over 1% of a core while idle. But it asks whether to stop before
every look, so the sleeping is done there, and the second look can follow the first at once.
"""

import time
from threading import Event

LOOK_SECONDS = 0.025
SECOND_LOOK_SECONDS = 0.003
BRISK_SECONDS = 0.01
BRISK_LOOKS = 3_000
"""Saves come in spells, so after one it looks more often for half a minute."""


class Debounce:
    """The `stop_event` of a watch with no `step` of its own, and a timeout that ends each look that finds nothing."""

    def __init__(self, stop: Event) -> None:
        self._stop = stop
        self._looks = 0
        self._brisk_looks = 0

    def is_set(self) -> bool:
        self._looks += 1
        # A third look means that files keep coming, and those are better taken together.
        is_brisk = self._looks == 1 and self._brisk_looks
        time.sleep(SECOND_LOOK_SECONDS if self._looks == 2 else BRISK_SECONDS if is_brisk else LOOK_SECONDS)
        return self._stop.is_set()

    def batch_ended(self, had_events: bool) -> None:
        self._looks = 0
        self._brisk_looks = BRISK_LOOKS if had_events else max(self._brisk_looks - 1, 0)
