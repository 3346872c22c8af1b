"""Text as words, whether it is prose, an identifier or a path, and in any script."""

import re
import unicodedata
from functools import lru_cache

from snowballstemmer.english_stemmer import EnglishStemmer

_CAMEL = re.compile(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z0-9])(?=[A-Z][a-z]{2})")
# Thai, Lao, Myanmar, Khmer, kana, Han and Hangul: no spaces, or endings that fuse with the word.
_UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"
# `\w` leaves out the vowel signs of Indian scripts.
_WORD = re.compile(rf"([{_UNSPACED}]+)|((?:[^\W_{_UNSPACED}]|[\u0900-\u0963\u0966-\u0dff])+)")
_ACCENT = re.compile("[\u0300-\u036f]")
_CONTRACTION = re.compile(r"(?<=\w)['\u2019](?:s|t|re|ve|ll|d|m)\b", re.IGNORECASE)


def spaced(text: str) -> str:
    """`parseHTTPHeader` and `parse_HTTP_Header` as `parse HTTP Header`."""
    return _CAMEL.sub(" ", text).replace("_", " ")


def plain_words(text: str) -> list[str]:
    """In lower case and without accents. Where a script has no spaces, each two characters count as a word."""
    text = _CONTRACTION.sub("", text).casefold()
    if not text.isascii():
        text = unicodedata.normalize("NFC", _ACCENT.sub("", unicodedata.normalize("NFKD", text))).casefold()
    found = []
    for run, word in _WORD.findall(text):
        found += [word] if word else [run[at : at + 2] for at in range(max(len(run) - 1, 1))]
    return found


def words(text: str) -> list[str]:
    """Also splits identifiers."""
    return plain_words(spaced(text))


@lru_cache(maxsize=50_000)
def stem(word: str) -> str:
    # A stemmer keeps state, so threads cannot share one. Nothing as long as a hash has an ending.
    return str(EnglishStemmer().stemWord(word)) if word.isascii() and len(word) < 30 else word


def word_set(listing: str) -> frozenset[str]:
    return frozenset(listing.split())


def stems(listing: str) -> frozenset[str]:
    return frozenset(map(stem, listing.split()))


FUNCTION_WORDS = word_set(
    """
    a about above across after again against all along already also always am among an and another any anymore are aren
    around as at be because been before being below between both but by can cannot could couldn did didn do does doesn
    doing don done down during e each either eg else etc even ever every few for from g had has hasn have having he her
    here his how i ie if in inside instead into is isn it its itself just least less many may me might more most much
    must my neither never no nor not now of off often on once one only onto or other others our out over own per quite
    rather really s same several shall she should shouldn since so some sometimes still such than that the their them
    then there these they this those though through to too two under unless until up upon us versus very via vs was
    wasn we were what when whenever where whether which while who whose why will with within without won would yet you
    your
    """
)
