"""The only way from untrusted text to an observation, whether OCR, a model or a coding agent supplied it.

A page leaves its domain and a short topic, and a file the end of its path. Anything private leaves nothing.
The sidecar imports this, so it must need nothing beyond the base install.
"""

import re
import unicodedata
from urllib.parse import unquote, urlsplit

from schemas.domain.screens import MAX_ACTIVITY, MAX_FILE_NAME, MAX_SYMBOL, MAX_TOPIC, Observation
from streams.vision.reading import NOTHING, PRIVATE, Reading
from streams.vision.sensitive import is_manual, private_address, private_title, secret_file

_LONGEST_INPUT = 600
_FOLDERS_KEPT = 4

_DOMAIN = re.compile(r"(?=.{,100}$)([a-z0-9-]+\.)+([a-z]{2,}|xn--[a-z0-9-]+)")
_LOCAL = re.compile(
    r"(^|\.)(localhost|local|localdomain|internal|intranet|corp|lan|home|arpa|test|invalid|onion|ts\.net|nip\.io)$"
)
_LEISURE = re.compile(
    r"(^|\.)(facebook|instagram|tiktok|x|twitter|linkedin|pinterest|tinder|netflix|spotify|twitch|ebay|etsy|airbnb"
    r"|booking|indeed|glassdoor|espn|cnn|bbc|nytimes|theguardian|webmd)\.(com|tv|co\.uk|de)$|^amazon\."
)
_IDENTIFYING = re.compile(
    r"://|www\.|mailto:|\?\w+="  # addresses
    r"|\w\.(com|org|net|io|dev|app|ai|co|edu|gov|me|[a-z]{2}(?<!js)(?<!ts))(:\d+)?[/?#]\S"
    r"|\S@[\w-]*[^\W\d]|\d{1,3}(\.\d{1,3}){3}|([0-9a-f]{0,4}:){3,}[0-9a-f]"  # e-mail and IP addresses
    r"|(^|\W)(~|/home|/users|/root|[a-z]:)[/\\]"  # home folders
    r"|(key|token|secret|passw(or)?d|pwd)\w*\W?[=:]\W?\w|(^|\W)(sk|pk|rk|gh[pousr]|glpat|xox\w)[-_][\w-]{8}"
    r"|(?-i:AKIA|AIza|eyJ)[\w-]{8}|\d{7}|\S{61}",
    re.IGNORECASE,
)
_LONG_RUN = re.compile(r"[A-Za-z0-9+=]{16,}|[0-9a-f]{8}-[0-9a-f]{4}-", re.IGNORECASE)
_LONG_NUMBER = re.compile(r"\+?\(?\d(?:[ ()-]{0,2}\d){8,}")
_NAMED_SECRET = re.compile(
    r"\b(bearer|(password|passwd|secret|token|key)\W?\s?(is|[=:]))\s+(?=\S*\d)\S{6,}", re.IGNORECASE
)
_PATH_FILLER = re.compile(
    r"docs?|en|us|latest|stable|current|index|html?|php|aspx?|md|wiki|blob|tree|main|master|questions|v?\d+x?"
)
_HOME = re.compile(r"^(.*?/)?(home|users)/[^/]+/|^(/root|~[^/]*|[a-z]:)/", re.IGNORECASE)
_FILE_PART = re.compile(r"[\w.+@$#()\[\] -]*[\w)\]]")
_SYMBOL = re.compile(r"[^\W\d][\w$]*((\.|::|#)[\w$]+)*")


def research(topic: str | None, address: str | None) -> Observation:
    """Research on a title or a query, a URL or a domain, or both. `other` if that is private, local or empty."""
    return page(topic, address).observation


def page(topic: str | None, address: str | None) -> Reading:
    title = _one_line(topic)
    address = _one_line(address, cut_word=True)
    host, path = split_address(address)
    if private_address(host, path) or (private_title(title) and not is_manual(host)):
        return PRIVATE
    if (address and not is_public(host)) or _LEISURE.search(host):
        return NOTHING
    kept = _scrubbed(title, MAX_TOPIC) or _scrubbed(" ".join(path_words(path)[-6:]), MAX_TOPIC)
    if not kept and not host:
        return NOTHING
    return Reading(Observation("research", topic=kept, source=host or None), sensitive=False)


def editor(file: str | None, symbol: str | None = None, activity: str | None = None, unsaved: bool = False) -> Reading:
    path = _one_line(file).replace("\\", "/")
    if secret_file(path):
        return PRIVATE
    name = _one_line(symbol).removesuffix("()")
    is_name = len(name) <= MAX_SYMBOL and _SYMBOL.fullmatch(name) and not _identifies(name)
    doing = _scrubbed(_one_line(activity), MAX_ACTIVITY)
    return Reading(Observation("editing", _relative(path), name if is_name else None, doing, unsaved), sensitive=False)


def split_address(address: str) -> tuple[str, str]:
    """The host without `www.`, and the path. Both are empty unless this is an address on the web."""
    try:
        parts = urlsplit(address if "://" in address else f"https://{address}")
        host = (parts.hostname or "").rstrip(".").encode("idna").decode().removeprefix("www.")
    except ValueError:
        return "", ""
    return (host, parts.path) if parts.scheme in ("http", "https") else ("", "")


def is_public(host: str) -> bool:
    return bool(_DOMAIN.fullmatch(host)) and not _LOCAL.search(host)


def path_words(path: str) -> list[str]:
    parts = [part for part in _one_line(unquote(path)).split("/") if not _is_random(part) and "@" not in part[1:]]
    words = [word for part in parts if not _is_secret_part(part) for word in re.findall(r"[^\W_]+", part)]
    return list(dict.fromkeys(word for word in words if not _PATH_FILLER.fullmatch(word.lower())))


def _is_secret_part(part: str) -> bool:
    # A slug may be longer than any word that a topic keeps.
    return bool(_IDENTIFYING.search(part[:60]))


def _one_line(text: str | None, cut_word: bool = False) -> str:
    text = text or ""
    if len(text) > _LONGEST_INPUT:
        # Half an address or a token would no longer be recognised as one.
        text = text[:_LONGEST_INPUT] if cut_word else text[:_LONGEST_INPUT].rpartition(" ")[0]
    spaced = " ".join(unicodedata.normalize("NFKC", text).split())
    return "".join(letter for letter in spaced if letter.isprintable())


def _is_random(word: str) -> bool:
    """A long run that keeps changing between digits, small letters and capitals, as names do not."""
    for run in _LONG_RUN.findall(word):
        pieces = re.findall(r"\d+|[A-Z]?[a-z]+|[A-Z]", run)
        if run.endswith("-") or len(run) / max(len(pieces), 1) < 2.2 or len(re.findall(r"\d+", run)) >= 3:
            return True
    return False


def _identifies(word: str) -> bool:
    return bool(_IDENTIFYING.search(word)) or _is_random(word)


def _scrubbed(text: str, longest: int) -> str | None:
    words = [word for word in _LONG_NUMBER.sub(" ", _NAMED_SECRET.sub(" ", text)).split() if not _identifies(word)]
    while len(" ".join(words)) > longest:
        words.pop()
    kept = " ".join(words).strip(" -|·:,\u2013\u2014")
    return kept if any(letter.isalpha() for letter in kept) else None


def _relative(path: str) -> str | None:
    if "://" in path:
        return None
    kept: list[str] = []
    for part in reversed(_HOME.sub("", path).split("/")[-_FOLDERS_KEPT - 1 :]):
        if not _FILE_PART.fullmatch(part) or part.count(" ") > 2 or re.search(r"\w@[a-z][\w-]*\.", part):
            break
        kept.insert(0, part)
    return "/".join(kept) if 0 < len("/".join(kept)) <= MAX_FILE_NAME else None
