"""Words in code and documentation that do not, or do not by themselves, say what it is about."""

from functools import cache

from streams.rules.likeness.words import stem, stems

_FAMILIES = (
    "bash sh shell zsh",
    "c cc cpp cxx h hpp",
    "clj clojure",
    "cs csharp dotnet",
    "css ecmascript html javascript js jsx mjs mts nodejs scss svelte ts tsx typescript vue",
    "dart",
    "elixir erl erlang ex",
    "go golang",
    "haskell hs",
    "java kotlin kt scala",
    "lua",
    "perl",
    "php",
    "py pyi python",
    "rb ruby",
    "rs rust",
    "swift",
    "zig",
)
LANGUAGE_OF = {name: family for family, names in enumerate(_FAMILIES) for name in names.split()}
"""By name or by extension. Languages that are written side by side count as one."""

GENERIC = stems(" ".join(LANGUAGE_OF)) | stems(
    """
    abstract add advanced api app application apply article base basic beginner best bin build call check cheatsheet
    class cli client cmd code com common component config configuration configure const constant controller core course
    create custom data def default define delete demo dev difference dist do doc documentation does easy entry error
    example execute explain explained ext faq file find fix func function general get getting guide handle handler
    helper home impl implement implementation include index info init initialize install interface internal intro
    introduction io issue item learn lib library list load main make manage manager manual method misc mod model module
    new object official open option org overview package page pkg practice private problem process program project
    public quickstart read readme reference remove run sample save script sdk self server service set setting setup
    simple source spec src start started state support system temp test tip tool tutorial type understand update
    usage use used user using util utility value version view way web work wrapper write
    json md net node std xml yaml yml
    """
)
"""Any file may be called this, and any page may say it."""

_JARGON = stems(
    """
    admin async backend bot callback endpoint enum frontend iterator metadata middleware namespace param parser payload
    plugin reducer runtime schema serializer struct timestamp url validator workflow
    """
)
# pyspellchecker counts words in film subtitles, and gives 50 to the dictionary's words that it hardly found there.
_EVERYDAY_COUNT = 100

GLOSSARY = {
    "2fa": "two factor authentication",
    "a11y": "accessibility",
    "acl": "access control list",
    "auth": "authentication",
    "authn": "authentication",
    "authz": "authorization",
    "cdn": "content delivery network",
    "cert": "certificate",
    "certs": "certificate",
    "ci": "continuous integration",
    "cors": "cross origin resource sharing",
    "cron": "scheduled jobs",
    "csp": "content security policy",
    "csrf": "cross site request forgery",
    "db": "database",
    "dlq": "dead letter queue",
    "e2e": "end to end",
    "fts": "full text search",
    "gc": "garbage collection",
    "gdpr": "personal data privacy",
    "geo": "geographic coordinates",
    "i18n": "internationalization translation",
    "jwt": "json web token",
    "k8s": "kubernetes",
    "l10n": "localization translation",
    "llm": "large language model",
    "lru": "least recently used",
    "mfa": "multi factor authentication",
    "ml": "machine learning",
    "ocr": "text recognition",
    "oidc": "openid connect",
    "otel": "opentelemetry",
    "otp": "one time password",
    "pg": "postgres",
    "postgresql": "postgres",
    "pwa": "progressive web app",
    "rag": "retrieval augmented generation",
    "rbac": "role based access control",
    "rls": "row level security",
    "seo": "search engine optimization",
    "sse": "server sent events",
    "sso": "single sign on",
    "ssr": "server side rendering",
    "stt": "speech to text",
    "tls": "ssl certificate",
    "totp": "two factor one time password",
    "tts": "text to speech",
    "tz": "timezone",
    "vat": "value added tax",
    "ws": "websocket",
    "xss": "cross site scripting",
}
"""What a short name stands for. A small model knows few of them."""


def is_everyday(word: str) -> bool:
    """A container, a margin or a token has several senses, so sharing one proves little. Levenshtein has one."""
    return word in _everyday_words() or stem(word) in _JARGON


@cache
def _everyday_words() -> frozenset[str]:
    # Loading takes 0.3 seconds, which most of those who import the rules never need.
    from spellchecker import SpellChecker

    return frozenset(word for word, count in SpellChecker().word_frequency.items() if count >= _EVERYDAY_COUNT)
