"""A screenshot whose lines are read one by one, on demand. Reading them all would take many seconds."""

import logging
from functools import cache
from pathlib import Path
from typing import Any

import cv2
import numpy as np
import rapidocr
from PIL import Image
from rapidocr.ch_ppocr_rec import TextRecInput, TextRecognizer
from rapidocr.main import DEFAULT_CFG_PATH
from rapidocr.utils.parse_parameters import ParseParams

from schemas.errors import PodmateError
from streams.onnx import load_onnxruntime
from streams.vision.ocr.boxes import Box, Pixels, find_boxes

_MODEL = Path(rapidocr.__file__).parent / "models" / "PP-OCRv6_rec_small.onnx"
_LARGEST = (3200, 2000)
_LEAST_SCORE = 0.6
_LONGEST = 45
_STEP = 8
_CROWDED = 1.6
_ROOMY = 2.3
"""Steps of the model for each letter."""
_DASHES = set("-\u2013\u2014+")
_BUDGET = 520
"""How much is read of one frame, in line heights. Work is counted and not timed, so a busy machine reads the same."""


@cache
def _recognizer() -> Any:
    # Given no path, rapidocr would download a model that it finds missing.
    if not _MODEL.is_file():
        raise PodmateError(f"The OCR model {_MODEL.name} is missing: install rapidocr again.")
    load_onnxruntime()
    cv2.setNumThreads(0)
    settings = {
        "EngineConfig.onnxruntime.intra_op_num_threads": 1,
        "EngineConfig.onnxruntime.inter_op_num_threads": 1,
        "Rec.model_path": str(_MODEL),
        # The usual width of 320 pads a short label to several times its cost.
        "Rec.rec_img_shape": [3, 48, 48],
    }
    config = ParseParams.update_batch(ParseParams.load(DEFAULT_CFG_PATH), settings)
    config.Rec.engine_cfg = config.EngineConfig.onnxruntime
    config.Rec.font_path = None
    logging.getLogger("RapidOCR").setLevel(logging.ERROR)
    return TextRecognizer(config.Rec)


class Screen:
    def __init__(self, picture: Image.Image) -> None:
        self._recognize = _recognizer()
        grey = picture.convert("L")
        grey.thumbnail(_LARGEST, Image.Resampling.LANCZOS)
        self.grey = np.asarray(grey)
        self.width, self.height = grey.size
        self.boxes = find_boxes(self.grey)
        self.texts: dict[Box, str] = {}
        self._places: dict[Box, list[int]] = {}
        self.spent = 0.0

    def text(self, box: Box) -> str:
        """The box's text, or the start of a long one. Empty if it is illegible, or if the frame's budget is spent."""
        if box not in self.texts and self.spent < _BUDGET:
            letters = self._read(box.start(_LONGEST))
            self.texts[box] = "".join(letter for letter, _ in letters)
            self._places[box] = [place for _, place in letters]
        return self.texts.get(box, "")

    def part(self, box: Box, start: int, end: int) -> Box:
        """Where this slice of a box's text is."""
        places = self._places[box]
        half = box.height // 3 + 1
        return box._replace(left=max(box.left, places[start] - half), right=min(box.right, places[end - 1] + half))

    def background(self, box: Box) -> float:
        return float(np.median(self._around(box, 2)))

    def contrast(self, box: Box) -> float:
        """How strongly the text stands out, which is how programs show what has the focus."""
        return float(np.percentile(np.abs(self._around(box, 0) - self.background(box)), 95))

    def _around(self, box: Box, margin: int) -> Any:
        return self.grey[max(0, box.top - margin) : box.bottom + margin, max(0, box.left - margin) : box.right + margin]

    def _read(self, box: Box, stretch: float = 1) -> list[tuple[str, int]]:
        """Each letter, with its distance from the left of the screen."""
        # An underscore or the tail of a letter can lie outside the box.
        reach = max(3, box.height // 6)
        margin = max(1, box.height // 8)
        crop = np.pad(self._around(box, reach), margin, constant_values=int(self.background(box)))
        crop = cv2.normalize(crop, crop, 0, 255, cv2.NORM_MINMAX)
        scale = stretch * 48 / crop.shape[0]
        crop = cv2.resize(crop, (max(48, int(crop.shape[1] * scale)), 48), interpolation=cv2.INTER_CUBIC)
        self.spent += crop.shape[1] / 48 + 1
        result = self._recognize(TextRecInput(img=cv2.cvtColor(crop, cv2.COLOR_GRAY2BGR), return_word_box=True))
        if result.scores[0] < _LEAST_SCORE:
            return self._read(box, _ROOMY / _CROWDED) if stretch == 1 and box.length > 10 else []
        origin = max(0, box.left - reach) - margin
        steps = [step for word in result.word_results[0].word_cols for step in word]
        # An icon makes a box taller than its text. Scaled to that, letters are so narrow that the model skips some.
        pitch = float(np.minimum(np.diff(steps), 3).mean()) if len(steps) > 5 else _ROOMY
        if stretch == 1 and pitch < _CROWDED and (wider := self._read(box, _ROOMY / pitch)):
            return wider
        places = [origin + int((step + 0.5) * _STEP / scale) for step in steps]
        return self._spaced(box, result.txts[0].split(), places)

    def _spaced(self, box: Box, words: list[str], places: list[int]) -> list[tuple[str, int]]:
        """The model drops the space after an icon, and those that tell `shop - cart.py` from `shop-cart.py`."""
        ink = _ink(self._around(box, 0))
        height = max(box.height, 12)
        pitch = float(np.median(np.diff(places))) if len(places) > 1 else 0
        marks = [(letter, index == 0) for word in words for index, letter in enumerate(word)]
        letters: list[tuple[str, int]] = []
        for (letter, starts_a_word), place in zip(marks, places, strict=True):
            if letters:
                before, start = letters[-1]
                is_by_a_dash = {before, letter} & _DASHES
                faintest, narrowest = (0.4, max(0.25 * height, 0.65 * pitch)) if is_by_a_dash else (0.15, 0.7 * height)
                blank = ink[max(0, start - box.left) : max(0, place - box.left + 1)] < faintest
                if starts_a_word or b"\1" * round(narrowest) in bytes(blank):
                    letters.append((" ", (start + place) // 2))
            letters.append((letter, place))
        return letters


def _ink(line: Pixels) -> Any:
    """How dark each column is, from 0 to 1. Row by row, since title bars are often shaded from top to bottom."""
    light = line if line.mean() > np.median(line) else 255 - line
    ink = (light - np.percentile(light, 20, axis=1, keepdims=True)).max(axis=0)
    return ink / max(ink.max(), 1)
