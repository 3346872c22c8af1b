"""`podmate eval frames`: what the screen reader makes of a folder of screenshots."""

import os
import statistics
import time
from pathlib import Path

from msgspec import Struct

from podmate.terminal import print_json, print_table, say, warn
from podmate.tools.evaluation.rows import read_rows
from schemas.domain.screens import MAX_FRAME_BYTES, ScreenMode
from schemas.errors import PodmateError
from schemas.text import counted
from streams.vision.pictures import BadFrame, open_picture
from streams.vision.readers import reader_from
from streams.vision.reading import Reader, Reading

_SUFFIXES = (".jpg", ".jpeg", ".png")


class Label(Struct):
    image: str
    mode: ScreenMode
    file: str | None = None
    symbol: str | None = None
    source: str | None = None
    topic_words: list[str] | None = None
    sensitive: bool = False


def evaluate(path: Path, as_json: bool) -> None:
    images = _images(path)
    reader = reader_from(os.environ)
    if as_json:
        _print_rows(reader, images)
    else:
        _print_scores(reader, images, (path if path.is_dir() else path.parent) / "labels.jsonl")


def _images(path: Path) -> list[Path]:
    if not path.is_dir() and path.suffix != ".jsonl":
        return [path]
    folder = path if path.is_dir() else path.parent
    images = sorted(file for file in folder.iterdir() if file.suffix.lower() in _SUFFIXES and file.is_file())
    if not images:
        raise PodmateError(f"{folder} has no JPEG or PNG files.")
    return images


def _read(reader: Reader, image: Path) -> Reading:
    with image.open("rb") as file:
        data = file.read(MAX_FRAME_BYTES + 1)
    try:
        return reader.read(open_picture(data))
    except BadFrame as error:
        raise BadFrame(f"Cannot read {image}. {error}") from None


def _print_rows(reader: Reader, images: list[Path]) -> None:
    """A bad image does not cost the others their rows, but the command still fails."""
    refused = []
    for image in images:
        try:
            seen, sensitive = _read(reader, image)
        except BadFrame as error:
            refused.append(error)
            continue
        row = {"image": os.fsencode(image.name).decode(errors="replace"), "mode": seen.mode, "file": _bare(seen.file)}
        print_json(row | {"source": seen.source, "topic": seen.topic, "sensitive": sensitive})
    for refusal in refused[:-1]:
        warn(str(refusal))
    if refused:
        raise refused[-1]


def _print_scores(reader: Reader, images: list[Path], labels_file: Path) -> None:
    if not labels_file.is_file():
        raise PodmateError(f"There is no {labels_file} to score against: add it, or pass --json to see what is read.")
    labels = {label.image: label for label in read_rows(labels_file, Label)}
    if not (labelled := [image for image in images if image.name in labels]):
        raise PodmateError(f"{labels_file} names none of these images.")
    if absent := sorted(name for name in labels if not (labels_file.parent / name).is_file()):
        warn(f"{labels_file} names {counted(len(absent), 'image')} not found and not scored, first {absent[0]!r}.")
    marks: dict[str, list[bool]] = {}
    seconds = []
    for image in labelled:
        started = time.process_time()
        reading = _read(reader, image)
        seconds.append(time.process_time() - started)
        for name, right in _marks(labels[image.name], reading).items():
            marks.setdefault(name, []).append(right)
            if not right:
                say(f"{image.name}: wrong {name}, read as {_told(reading)}")
    print_table([(name, f"{sum(got)} of {len(got)}", f"{sum(got) / len(got):.0%}") for name, got in marks.items()])
    say(f"{counted(len(labelled), 'image')}, median {statistics.median(seconds):.2f} s of CPU each")


def _marks(label: Label, reading: Reading) -> dict[str, bool]:
    seen = reading.observation
    marks = {"mode": seen.mode == label.mode, "sensitive": reading.sensitive == label.sensitive}
    if label.file:
        marks["file"] = _bare(seen.file) == _bare(label.file)
    if label.symbol:
        marks["symbol"] = seen.symbol == label.symbol
    if label.source:
        marks["domain"] = seen.source == label.source.removeprefix("www.")
    if label.topic_words:
        marks["topic"] = any(word.lower() in (seen.topic or "").lower() for word in label.topic_words)
    return marks


def _bare(file: str | None) -> str | None:
    return file and file.rpartition("/")[2]


def _told(reading: Reading) -> str:
    seen = reading.observation
    parts = seen.mode, seen.file, seen.symbol, seen.source, seen.topic, "sensitive" if reading.sensitive else None
    return ", ".join(filter(None, parts))
