"""A reading and an edit, each reduced to the terms that can say what it is about and the texts that a model reads."""

from collections.abc import Iterable
from functools import lru_cache
from itertools import pairwise
from typing import Literal, NamedTuple

from streams.rules.likeness.code_words import GENERIC, GLOSSARY, LANGUAGE_OF, is_everyday
from streams.rules.likeness.concepts import concerns_in
from streams.rules.likeness.libraries import FRAMEWORKS, PLATFORMS, kind_of_file, split_import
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
    kind: Literal["name", "everyday", "platform", "loose"]
    """`loose` is two words of which one is generic, such as `get_session`."""


class ReadingSubject(NamedTuple):
    text: str
    terms: frozenset[str]
    opening: str
    site: frozenset[str]
    """As written, since `stripes.css` is not named for stripe.com."""
    products: frozenset[str]
    """What the page may be the manual of: its site, and the name that opens its topic."""
    languages: frozenset[int]
    concerns: dict[str, frozenset[str]]
    leisure: bool


class EditSubject(NamedTuple):
    texts: dict[str, frozenset[str]]
    """Each with the stems of its words."""
    terms: dict[str, Term]
    """By stem, with the most telling place first."""
    libraries: frozenset[str]
    """Those whose whole name is one word."""
    language: int | None
    concerns: dict[str, frozenset[str]]


@lru_cache(maxsize=1_000)
def reading_subject(reading: Reading) -> ReadingSubject:
    topic = reading.topic[:_LONGEST]
    source = (reading.source or "")[:_LONGEST]
    # `LiveKit` must meet both `livekit.py` and `LiveKitRoom`.
    whole = plain_words(topic)
    split = words(topic)
    names = site_names(source)
    terms = frozenset((*map(stem, _telling(_glossed([*whole, *split]))), *_pairs(whole), *_pairs(split)))
    technical = is_technical(source)
    product = [word for word in _telling(whole[:1]) if stem(word) in PLATFORMS or not is_everyday(word)]
    return ReadingSubject(
        text=" ".join(_glossed([word for word in whole if word not in FUNCTION_WORDS])) or topic,
        terms=terms,
        opening=stem(whole[0]) if whole else "",
        site=frozenset(name for name in _telling(names) if technical or stem(name) in terms or not is_everyday(name)),
        products=frozenset(map(stem, [*names, *product])),
        languages=frozenset(LANGUAGE_OF[word] for word in (*whole, *names) if word in LANGUAGE_OF),
        concerns=concerns_in([whole, split, *([name] for name in names)]),
        leisure=is_leisure(source) or (leisure_words(topic) and not technical),
    )


@lru_cache(maxsize=20_000)
def edit_subject(edit: Edit) -> EditSubject:
    *folders, file = (part[:_LONGEST] for part in edit.path.replace("\\", "/").split("/"))
    base, _, extension = file.rpartition(".")
    imports = [split_import(imported[:_LONGEST]) for imported in edit.imports[: 2 * _MOST_NAMES]]
    groups: dict[Place, list[list[str]]] = {
        "file": [words(base.strip(".") or file), kind_of_file(edit.path[-_LONGEST:]).split()],
        "library": [library for library, _ in imports],
        "symbol": [words(symbol[:_LONGEST]) for symbol in edit.symbols[:_MOST_NAMES]],
        "folder": [words(folder) for folder in folders[-2:]],
        "module": [module for _, module in imports],
    }
    terms: dict[str, Term] = {}
    said: dict[Place, list[str]] = {}
    for place, names in groups.items():
        said[place] = _telling(_glossed([word for name in names for word in name]))
        for word in said[place]:
            root = stem(word)
            terms.setdefault(
                root,
                Term(word, place, "platform" if root in PLATFORMS else "everyday" if is_everyday(word) else "name"),
            )
        for name in names:
            for key, pair in _pairs(name).items():
                terms.setdefault(key, Term(" ".join(pair), place, "loose" if any(map(_says_nothing, pair)) else "name"))
    concerns = concerns_in([name for place, names in groups.items() if place != "module" for name in names])
    # What is imported from one of the file's own folders is no library.
    libraries = {
        stem(name[0]) for name in map(_telling, groups["library"]) if len(name) == 1 and name[0] not in folders
    }
    return EditSubject(_texts(said), terms, frozenset(libraries), LANGUAGE_OF.get(extension.lower()), concerns)


def _texts(said: dict[Place, list[str]]) -> dict[str, frozenset[str]]:
    """All of it; its core; and all but the file's or the symbols' words, which shows the sense that those have."""
    every = [*said["folder"], *said["file"], *said["symbol"][:16], *said["library"], *said["module"]]
    chosen = [every, [*said["file"], *said["symbol"]]]
    for left_out in ({*map(stem, said["file"])}, {*map(stem, said["symbol"])}):
        chosen.append([word for word in every if stem(word) not in left_out])
    kept = [list(dict.fromkeys(found))[:_MOST_WORDS] for found in chosen if found]
    return {" ".join(found): frozenset(map(stem, found)) for found in kept}


def _glossed(found: list[str]) -> list[str]:
    return [each for word in found for each in (word, *GLOSSARY.get(word, "").split())]


def _telling(found: Iterable[str]) -> list[str]:
    return [word for word in found if not _says_nothing(word)]


def _says_nothing(word: str) -> bool:
    # By its stem, `shared` would take sharing with it.
    generic = stem(word) in GENERIC or word == "shared"
    return generic or len(word) < 2 or word.isdigit() or word in FUNCTION_WORDS or word in FRAMEWORKS


def _pairs(found: list[str]) -> dict[str, tuple[str, str]]:
    """Neighbours, by the stem of the two written as one. Two generic words make a generic pair."""
    return {
        stem(first + second): (first, second)
        for first, second in pairwise(found)
        if first not in FUNCTION_WORDS and second not in FUNCTION_WORDS and first + second not in FRAMEWORKS
        if not (_says_nothing(first) and _says_nothing(second))
    }
