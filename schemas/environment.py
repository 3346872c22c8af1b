"""Every environment variable that Podmate reads as a setting, with its default. `.env` takes just these."""

from collections.abc import Mapping
from typing import Literal, NamedTuple

from schemas.home_variable import HOME_VARIABLE


class Setting(NamedTuple):
    """In `.env`, a `path` is relative to that file. A `model` is a name or a path."""

    name: str
    default: str = ""
    holds: Literal["word", "password", "path", "model"] = "word"

    def __str__(self) -> str:
        return self.name

    def read(self, environ: Mapping[str, str]) -> str:
        """Empty is the same as unset. Spaces around a path or a password may be part of it."""
        value = environ.get(self.name, "")
        return (value if self.holds in ("path", "password") else value.strip()) or self.default


HOME = Setting(HOME_VARIABLE, holds="path")
DATA = Setting("PODMATE_DATA", holds="path")
CACHE = Setting("PODMATE_CACHE", holds="path")

TLS_CERT_FILE = Setting("PODMATE_TLS_CERT_FILE", holds="path")
TLS_KEY_FILE = Setting("PODMATE_TLS_KEY_FILE", holds="path")
PROXIES = Setting("FORWARDED_ALLOW_IPS")
PUBLISHED_ON = Setting("PODMATE_PUBLISHED_ON")
RATE_LIMIT = Setting("PODMATE_RATE_LIMIT", "100")
METRICS_TOKEN = Setting("PODMATE_METRICS_TOKEN", holds="password")

KAFKA = Setting("PODMATE_KAFKA")
KAFKA_TLS = Setting("PODMATE_KAFKA_TLS")
KAFKA_CA_FILE = Setting("PODMATE_KAFKA_CA_FILE", holds="path")
KAFKA_CERT_FILE = Setting("PODMATE_KAFKA_CERT_FILE", holds="path")
KAFKA_KEY_FILE = Setting("PODMATE_KAFKA_KEY_FILE", holds="path")
KAFKA_SASL = Setting("PODMATE_KAFKA_SASL")
KAFKA_USERNAME = Setting("PODMATE_KAFKA_USERNAME")
KAFKA_PASSWORD = Setting("PODMATE_KAFKA_PASSWORD", holds="password")
MONGO = Setting("PODMATE_MONGO")
PARTITIONS = Setting("PODMATE_PARTITIONS", "8")

MODEL = Setting("PODMATE_MODEL", "sentence-transformers/all-MiniLM-L6-v2", "model")
GEMINI_KEY = Setting("GEMINI_API_KEY")
GEMINI_MODEL = Setting("PODMATE_GEMINI_MODEL", "gemini-3.5-flash-lite")
GEMINI_CALLS_PER_MINUTE = Setting("PODMATE_GEMINI_CALLS_PER_MINUTE", "15")
GEMINI_TTS_MODEL = Setting("PODMATE_GEMINI_TTS_MODEL", "gemini-3.8-flash-lite-tts")
GEMINI_VOICE = Setting("PODMATE_GEMINI_VOICE", "Kore")
GEMINI_URL = Setting("PODMATE_GEMINI_URL", "https://generativelanguage.googleapis.com")
PIPER_VOICE = Setting("PODMATE_PIPER_VOICE", "en_US-ljspeech-medium", "model")

# LiveKit's own tools read the first three too.
LIVEKIT_URL = Setting("LIVEKIT_URL")
LIVEKIT_KEY = Setting("LIVEKIT_API_KEY")
LIVEKIT_SECRET = Setting("LIVEKIT_API_SECRET")
LIVEKIT_PUBLIC_URL = Setting("LIVEKIT_PUBLIC_URL")

LOG_LEVEL = Setting("PODMATE_LOG_LEVEL", "info")
LOG_FORMAT = Setting("PODMATE_LOG_FORMAT")
READY_FILE = Setting("PODMATE_READY_FILE", holds="path")
DEBUG = Setting("PODMATE_DEBUG")

SETTINGS = {setting.name: setting for setting in [*globals().values()] if isinstance(setting, Setting)}
