"""A reading and an edit, each reduced to the terms that can say what it is about and the texts that a model reads."""

from collections.abc import Iterable
from functools import lru_cache
from itertools import pairwise
from typing import Literal, NamedTuple

from streams.rules.likeness.code_words import GENERIC, GLOSSARY, ORDINARY
from streams.rules.likeness.concepts import CONCERN_OF
from streams.rules.likeness.libraries import FRAMEWORKS, kind_of_file, split_import
from streams.rules.likeness.sites import is_leisure, is_technical, leisure_words, site_names
from streams.rules.likeness.words import FUNCTION_WORDS, plain_words, stem, words

Place = Literal["file", "library", "symbol", "folder", "module"]

_MOST_NAMES = 20
_MOST_WORDS = 24
_LONGEST = 200


class Reading(NamedTuple):
    topic: str
    source: str | None


class Edit(NamedTuple):
    path: str
    symbols: tuple[str, ...]
    imports: tuple[str, ...]


class Term(NamedTuple):
    word: str
    place: Place
    loose: bool = False
    """Two words of which one is generic, such as `get_session`."""


class ReadingSubject(NamedTuple):
    text: str
    terms: frozenset[str]
    site: frozenset[str]
    every: frozenset[str]
    concerns: frozenset[str]
    leisure: bool


class EditSubject(NamedTuple):
    texts: tuple[str, ...]
    terms: dict[str, Term]
    """By stem, with the most telling place first."""
    concerns: tuple[str, ...]
    particular: str
    """The one of `texts` that has no ordinary words."""


@lru_cache(maxsize=1_000)
def reading_subject(reading: Reading) -> ReadingSubject:
    topic, source = reading.topic[:_LONGEST], (reading.source or "")[:_LONGEST]
    # `LiveKit` must meet both `livekit.py` and `LiveKitRoom`.
    whole, split = plain_words(topic), words(topic)
    terms = {*map(stem, _telling(_glossed([*whole, *split]))), *_pairs(whole), *_pairs(split)}
    site = frozenset(map(stem, _telling(_glossed(site_names(source)))))
    concerns = frozenset(CONCERN_OF[key] for key in terms if key in CONCERN_OF)
    text = " ".join(_glossed([word for word in whole if word not in FUNCTION_WORDS]))
    leisure = is_leisure(source) or (leisure_words(topic) and not is_technical(source))
    return ReadingSubject(text or topic, frozenset(terms), site, site | terms, concerns, leisure)


@lru_cache(maxsize=20_000)
def edit_subject(edit: Edit) -> EditSubject:
    *folders, file = edit.path.replace("\\", "/").split("/")
    name = words(file.rpartition(".")[0].strip(".") or file)
    kind = kind_of_file(edit.path).split()
    symbols = [words(symbol[:_LONGEST]) for symbol in edit.symbols[:_MOST_NAMES]]
    imports = [split_import(imported[:_LONGEST]) for imported in edit.imports[: 2 * _MOST_NAMES]]
    groups: dict[Place, list[list[str]]] = {
        "file": [name, kind],
        "library": [library for library, _ in imports],
        "symbol": symbols,
        "folder": [words(folder) for folder in folders[-2:]],
        "module": [module for _, module in imports],
    }
    terms: dict[str, Term] = {}
    said: dict[Place, list[str]] = {}
    for place, names in groups.items():
        said[place] = _telling(_glossed([word for name in names for word in name]))
        for word in said[place]:
            terms.setdefault(stem(word), Term(word, place))
        for name in names:
            for key, pair in _pairs(name).items():
                terms.setdefault(key, Term(" ".join(pair), place, any(map(_says_nothing, pair))))
    every = [*said["folder"], *said["file"], *said["symbol"][:16], *said["library"], *said["module"]]
    particular = _text([word for word in every if stem(word) not in ORDINARY])
    texts = (_text(every), _text([*said["file"], *said["symbol"]]), particular)
    concerns = tuple(CONCERN_OF[key] for key, term in terms.items() if key in CONCERN_OF and term.place != "module")
    return EditSubject(tuple(dict.fromkeys(filter(None, texts))), terms, concerns, particular)


def _text(found: list[str]) -> str:
    return " ".join(list(dict.fromkeys(found))[:_MOST_WORDS])


def _glossed(found: list[str]) -> list[str]:
    return [each for word in found for each in (word, *GLOSSARY.get(word, "").split())]


def _telling(found: Iterable[str]) -> list[str]:
    return [word for word in found if not _says_nothing(word)]


def _says_nothing(word: str) -> bool:
    return len(word) < 2 or word.isdigit() or word in FUNCTION_WORDS or word in FRAMEWORKS or stem(word) in GENERIC


def _pairs(found: list[str]) -> dict[str, tuple[str, str]]:
    """Neighbours, by the stem of the two written as one. Two generic words make a generic pair."""
    return {
        stem(first + second): (first, second)
        for first, second in pairwise(found)
        if first not in FUNCTION_WORDS and second not in FUNCTION_WORDS and first + second not in FRAMEWORKS
        if not (_says_nothing(first) and _says_nothing(second))
    }
