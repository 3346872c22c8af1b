"""Cosines between texts, from a local sentence model. Importing this loads neither a model nor numpy."""

from collections import OrderedDict
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

from schemas.errors import PodmateError
from streams.model_calls import model_calls

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

CACHED_TEXTS = 20_000

Encoder = Callable[[list[str]], "NDArray[np.float32]"]
"""A row for each text, of any length."""


class ModelUnavailable(PodmateError):
    """No model could be loaded. Matching carries on by wording alone."""


class Embedder:
    """Embeds each distinct text once, and forgets the least recently used. Blocks; for one thread at a time."""

    def __init__(self, name: str, runtime: str, encode: Encoder, capacity: int = CACHED_TEXTS) -> None:
        import numpy as np

        self.name = name
        self.runtime = runtime
        self.embedded = 0
        self._encode = encode
        self._rows: OrderedDict[str, int] = OrderedDict()
        # The trial text also shows, while loading, that the model runs at all.
        self._vectors = np.zeros((capacity, encode(["trial"]).shape[1]), dtype=np.float32)

    def missing(self, texts: Sequence[str]) -> list[str]:
        """The distinct texts that would have to be embedded, in order."""
        return [text for text in dict.fromkeys(texts) if text not in self._rows]

    def embed(self, texts: Sequence[str]) -> None:
        for part in self._parts(texts):
            self._place(part)

    def similarities(self, text: str, others: Sequence[str]) -> list[float]:
        """The cosine of `text` with each of `others`, from -1 to 1."""
        if not others:
            return []
        vector = self._vectors[self._place([text])[0]].copy()
        cosines: list[float] = []
        for part in self._parts(others):
            cosines += (self._vectors[self._place(part)] @ vector).clip(-1, 1).tolist()
        return cosines

    def _parts(self, texts: Sequence[str]) -> list[Sequence[str]]:
        size = len(self._vectors)
        return [texts[start : start + size] for start in range(0, len(texts), size)]

    def _place(self, texts: Sequence[str]) -> list[int]:
        """The row of each text. They must all fit in the cache at once."""
        rows = self._rows
        for text in texts:
            if text in rows:
                rows.move_to_end(text)
        if new := self.missing(texts):
            # The tokenizer refuses half a surrogate pair, which a file name can hold.
            vectors = self._encode([text.encode(errors="replace").decode() for text in new])
            vectors = vectors / ((vectors**2).sum(axis=1, keepdims=True) ** 0.5).clip(min=1e-12)
            for text, vector in zip(new, vectors, strict=True):
                rows[text] = len(rows) if len(rows) < len(self._vectors) else rows.popitem(last=False)[1]
                self._vectors[rows[text]] = vector
            self.embedded += len(new)
            model_calls["text"] += len(new)
        return [rows[text] for text in texts]
