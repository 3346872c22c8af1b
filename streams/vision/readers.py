"""Chooses who reads the screens. Making a reader is cheap: its libraries and models load at its first read."""

import re
from collections.abc import Mapping
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

from schemas import environment
from schemas.errors import PodmateError
from streams.model_calls import model_calls
from streams.vision.gemini import GeminiReader, GeminiSettings
from streams.vision.reading import Reader, Reading

if TYPE_CHECKING:
    from PIL.Image import Image


class _LocalReader:
    def read(self, picture: "Image") -> Reading:
        from streams.vision.ocr.reader import read_screen

        model_calls["ocr"] += 1
        return read_screen(picture)


def local_reader() -> Reader:
    """OCR on one thread of this machine. It never uses the network."""
    return _LocalReader()


def reader_from(environ: Mapping[str, str], local: Reader | None = None) -> Reader:
    """Gemini, with the local reader behind it, if there is a key. Otherwise the local reader."""
    local = local or local_reader()
    key = environment.GEMINI_KEY.read(environ)
    if not key:
        return local
    if not re.fullmatch(r"[!-~]+", key):
        raise PodmateError("GEMINI_API_KEY has spaces or characters that no key has: copy it again.")
    usual = GeminiSettings(key)
    model = environment.GEMINI_MODEL.read(environ)
    if not re.fullmatch(r"(models/)?\w+([.-]\w+)*", model, re.ASCII):
        raise PodmateError(f"PODMATE_GEMINI_MODEL must be the name of a model, such as {usual.model}.")
    url = environment.GEMINI_URL.read(environ)
    if not _is_web_address(url):
        raise PodmateError(f"PODMATE_GEMINI_URL must be an http or https address, such as {usual.url}.")
    calls = environment.GEMINI_CALLS_PER_MINUTE.read(environ)
    if not re.fullmatch(r"[0-9]{1,6}", calls):
        raise PodmateError("PODMATE_GEMINI_CALLS_PER_MINUTE must be a whole number from 0 to 999999.")
    return GeminiReader(GeminiSettings(key, model, url, int(calls)), fallback=local)


def _is_web_address(url: str) -> bool:
    try:
        parts = urlsplit(url)
        return parts.scheme in ("http", "https") and bool(parts.hostname) and parts.port != 0 and " " not in url
    except ValueError:
        return False
