"""A cache that is bounded by the size of what it holds, since one source file can be a thousand times another."""

from collections import OrderedDict
from typing import Generic, TypeVar

K = TypeVar("K")
V = TypeVar("V")


class Recent(Generic[K, V]):
    """The least recently used go first, and the newest always stays. Callers on several threads need a lock."""

    def __init__(self, room: int) -> None:
        self._room = room
        self._kept: OrderedDict[K, tuple[V, int]] = OrderedDict()

    def get(self, key: K) -> V | None:
        if key not in self._kept:
            return None
        self._kept.move_to_end(key)
        return self._kept[key][0]

    def add(self, key: K, value: V, size: int) -> None:
        """For a key that `get` has just missed."""
        self._kept[key] = value, size
        self._room -= size
        while self._room < 0 and len(self._kept) > 1:
            self._room += self._kept.popitem(last=False)[1][1]
