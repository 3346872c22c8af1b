"""The match stage's one text model: loaded in the background, and shared by its partitions in turn."""

import asyncio
import logging
import time
from collections.abc import Callable, Sequence
from threading import Thread

from streams.matching.embedding import Embedder, ModelUnavailable
from streams.matching.free_memory import return_free_memory

log = logging.getLogger(__name__)

RETRY_SECONDS = 600
SLICE = 4
"""A task's check waits for at most this many other texts."""


class Model:
    def __init__(self, load: Callable[[], Embedder]) -> None:
        self._load = load
        self._turn = asyncio.Lock()
        self._embedder: Embedder | None = None
        self._started_at = time.monotonic()
        self._failed = False
        # A first start downloads it. That must hold up neither the stage nor the end of the process.
        Thread(target=self._keep_trying, daemon=True).start()

    @property
    def is_loaded(self) -> bool:
        return self._embedder is not None

    def is_due(self, patience: float) -> bool:
        """Whether it is still worth waiting for."""
        return not (self.is_loaded or self._failed) and time.monotonic() - self._started_at < patience

    async def warm(self, texts: Sequence[str]) -> None:
        if embedder := self._embedder:
            async with self._turn:
                missing = embedder.missing(texts)
            for start in range(0, len(missing), SLICE):
                async with self._turn:
                    await asyncio.to_thread(embedder.embed, missing[start : start + SLICE])

    async def similarities(self, text: str, others: Sequence[str]) -> list[float] | None:
        """None when there is no model."""
        if (embedder := self._embedder) is None:
            return None
        await self.warm(others)
        async with self._turn:
            return await asyncio.to_thread(embedder.similarities, text, others)

    def _keep_trying(self) -> None:
        while self._embedder is None:
            try:
                self._embedder = self._load()
                return_free_memory()
            except ModelUnavailable as error:
                if not self._failed:
                    log.warning("%s Matching goes by wording alone.", error)
                self._failed = True
                time.sleep(RETRY_SECONDS)
