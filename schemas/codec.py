"""orjson on the wire, checked against the typed schemas on the way in."""

import re
from functools import cache
from typing import Any, TypeVar, cast

import msgspec
import orjson

from schemas.errors import Undecodable
from schemas.fields import VERSION

T = TypeVar("T")

_QUOTED_VALUE = re.compile(r"^(Invalid (?:enum )?value) .*?( - at `[^`]*`)?$", re.DOTALL)
_PATTERN = re.compile(r"^Expected `str` matching regex .*?(?= - at `|$)", re.DOTALL)


def plain(value: object) -> Any:
    """The value as dicts, sequences and scalars."""
    return msgspec.to_builtins(value)


def encode(value: object) -> bytes:
    return orjson.dumps(plain(value))


def parse(data: bytes | str | None) -> Any:
    try:
        return orjson.loads(data or b"")
    except orjson.JSONDecodeError as error:
        raise Undecodable(f"not JSON: {error}") from None


def convert(value: object, kind: type[T]) -> T:
    """Check parsed JSON against a schema. Unknown fields are dropped, so a newer writer may add optional ones."""
    version = value.get("v", VERSION) if isinstance(value, dict) else VERSION
    if isinstance(version, int) and version != VERSION:
        raise Undecodable(f"format version {version} is unknown to this release, which reads version {VERSION}")
    try:
        return msgspec.convert(value, kind)
    except msgspec.ValidationError as error:
        cause = _PATTERN.sub("Text has characters that are not allowed", _QUOTED_VALUE.sub(r"\1\2", str(error)))
        raise Undecodable(cause) from None


def decode(data: bytes | str | None, kind: type[T]) -> T:
    if isinstance(data, bytes) and (straight := decode_if_sound(data, kind)) is not None:
        return straight
    return convert(parse(data), kind)


def decode_if_sound(data: bytes, kind: type[T]) -> T | None:
    """In one pass, which takes half the time. None if `convert` has to judge it, and say what is wrong."""
    decoder = _versioned_decoder(kind)  # type: ignore[arg-type]
    try:
        found = decoder and decoder.decode(data)
    except (msgspec.DecodeError, UnicodeError, RecursionError):
        return None
    return cast(T, found) if found and found.v == VERSION else None


@cache
def _versioned_decoder(kind: Any) -> msgspec.json.Decoder[Any] | None:
    return msgspec.json.Decoder(kind) if "v" in getattr(kind, "__struct_fields__", ()) else None
