"""Frames as bytes and as pictures. The bytes come from outside, so their size is checked before they are decoded."""

import io
import struct

from PIL import Image, JpegImagePlugin, PngImagePlugin

from schemas.domain.screens import MAX_FRAME_BYTES, MAX_FRAME_PIXELS
from schemas.errors import PodmateError

_LONGEST_SIDE = 3840
_MOST_SCANS = 100
_QUALITY = 80
_PILLOW_ERRORS = (OSError, SyntaxError, ValueError, EOFError, IndexError, TypeError, struct.error)


class BadFrame(PodmateError):
    """Bytes that cannot be read as a screen. The message names the cause and never quotes them."""


def open_picture(data: bytes) -> Image.Image:
    """A fully decoded RGB picture, from a JPEG or a PNG."""
    if not data:
        raise BadFrame("The frame is empty.")
    if len(data) > MAX_FRAME_BYTES:
        raise BadFrame(f"The frame has {len(data):,} bytes, and the limit is {MAX_FRAME_BYTES:,}.")
    try:
        picture = _header(data)
        if picture.width * picture.height > MAX_FRAME_PIXELS:
            raise BadFrame(
                f"The frame has {picture.width}x{picture.height} pixels, and the limit is {MAX_FRAME_PIXELS:,}."
            )
        plain = _rgb(picture)
    except _PILLOW_ERRORS:
        raise BadFrame("The frame is corrupt or cut short.") from None
    plain.info.clear()
    return plain


def as_jpeg(picture: Image.Image) -> bytes:
    """A JPEG of the pixels alone, shrunk only as far as the limit on frames needs."""
    plain = _rgb(picture)
    plain.info.clear()
    side = min(max(plain.size), _LONGEST_SIDE)
    while True:
        plain.thumbnail((side, side), Image.Resampling.LANCZOS)
        out = io.BytesIO()
        # Full colour resolution, or coloured code on a dark theme smears.
        plain.save(out, "JPEG", quality=_QUALITY, subsampling=0)
        if out.tell() < MAX_FRAME_BYTES:
            return out.getvalue()
        side = side * 3 // 4


def _header(data: bytes) -> Image.Image:
    # Not `Image.open`, which tries other formats, and warns of a large picture before we can refuse it.
    if data.startswith(b"\x89PNG\r\n\x1a\n"):
        return PngImagePlugin.PngImageFile(io.BytesIO(data))
    if not data.startswith(b"\xff\xd8\xff"):
        raise BadFrame("The frame is not a JPEG or PNG image.")
    # Each scan of a progressive JPEG is a pass over every pixel, and costs its sender a dozen bytes.
    if data.count(b"\xff\xda\x00") > _MOST_SCANS:
        raise BadFrame(f"The frame is a JPEG of more than {_MOST_SCANS} scans.")
    return JpegImagePlugin.JpegImageFile(io.BytesIO(data))


def _rgb(picture: Image.Image) -> Image.Image:
    if picture.mode == "I;16":
        picture = picture.point(lambda level: level / 256)
    if picture.mode == "P":
        picture = picture.convert("RGBA")
    return picture.convert("RGB")
