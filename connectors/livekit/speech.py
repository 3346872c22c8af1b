"""Turns a line into sound: with Gemini if there is a key, and with Piper without one or when Gemini fails."""

import asyncio
import io
import logging
import os
import re
import time
import wave
from collections.abc import Awaitable, Callable
from pathlib import Path
from typing import NamedTuple

from schemas import environment
from schemas.errors import PodmateError

GEMINI_SECONDS = 15
MAX_SECONDS = 60
REST_SECONDS = 60
KEPT_LINES = 8

log = logging.getLogger("podmate")


class Speech(NamedTuple):
    """One channel of 16-bit samples."""

    pcm: bytes
    rate: int


class Gemini:
    def __init__(self, key: str) -> None:
        from google import genai
        from google.genai import types

        retries = types.HttpRetryOptions(attempts=2, initial_delay=0.5, jitter=0.2)
        options = types.HttpOptions(base_url=environment.GEMINI_URL.read(os.environ), retry_options=retries)
        self._client = genai.Client(api_key=key, vertexai=False, http_options=options)
        self._model = environment.GEMINI_TTS_MODEL.read(os.environ)
        voice = types.PrebuiltVoiceConfig(voice_name=environment.GEMINI_VOICE.read(os.environ))
        self._config = types.GenerateContentConfig(
            response_modalities=["AUDIO"],
            speech_config=types.SpeechConfig(voice_config=types.VoiceConfig(prebuilt_voice_config=voice)),
            automatic_function_calling=types.AutomaticFunctionCallingConfig(disable=True),
        )

    async def say(self, text: str) -> Speech:
        """The model reads its whole input out as a transcript, so there is no prompt around the line."""
        async with asyncio.timeout(GEMINI_SECONDS):
            answer = await self._client.aio.models.generate_content(
                model=self._model, contents=text, config=self._config
            )
        for part in answer.parts or ():
            if part.inline_data and part.inline_data.data:
                return _decoded(part.inline_data.data, part.inline_data.mime_type or "")
        raise PodmateError("its answer had no audio")


def _decoded(data: bytes, mime_type: str) -> Speech:
    """Gemini 3.8 answers with a WAV file, and earlier models with bare samples."""
    rate = 0
    if data.startswith(b"RIFF"):
        with wave.open(io.BytesIO(data)) as file:
            if (file.getnchannels(), file.getsampwidth()) == (1, 2):
                data = file.readframes(file.getnframes())
                rate = file.getframerate()
    elif named := re.match(r"audio/(?:l16|pcm)\b.*\brate=(\d{1,6})\b", mime_type, re.IGNORECASE):
        rate = int(named[1])
    if not 8_000 <= rate <= 96_000 or not 0 < len(data) // 2 <= rate * MAX_SECONDS:
        raise PodmateError("its audio was empty, too long or in an unknown format")
    return Speech(data[: len(data) // 2 * 2], rate)


class Piper:
    def __init__(self) -> None:
        """Blocks while the voice downloads, the first time."""
        # Piper runs on onnxruntime, which would report its use to Microsoft.
        os.environ["ORT_DISABLE_TELEMETRY"] = "1"
        try:
            from piper import PiperVoice
        except ModuleNotFoundError:
            raise PodmateError("Piper needs the `voice` extra: install Podmate as 'podmate[room,voice]'.") from None
        name = environment.PIPER_VOICE.read(os.environ)
        try:
            self._voice = PiperVoice.load(_voice_file(name, ""), _voice_file(name, ".json"))
        except Exception as error:
            raise PodmateError(
                f"Cannot load the Piper voice {name} ({type(error).__name__}): set PODMATE_PIPER_VOICE to an .onnx "
                "file, or to a name in rhasspy/piper-voices on huggingface.co, such as "
                f"{environment.PIPER_VOICE.default}."
            ) from None

    async def say(self, text: str) -> Speech:
        pcm = await asyncio.to_thread(
            lambda: b"".join(sentence.audio_int16_bytes for sentence in self._voice.synthesize(text))
        )
        return Speech(pcm, self._voice.config.sample_rate)


def _voice_file(name: str, suffix: str) -> Path:
    if name.endswith(".onnx"):
        return Path(name + suffix).expanduser()
    from huggingface_hub import hf_hub_download, try_to_load_from_cache

    locale, speaker, quality = name.split("-")
    where = "rhasspy/piper-voices", f"{locale.partition('_')[0]}/{locale}/{speaker}/{quality}/{name}.onnx{suffix}"
    cached = try_to_load_from_cache(*where)
    return Path(cached if isinstance(cached, str) else hf_hub_download(*where))


class Speaker:
    """Makes one line at a time, and keeps the last few, since a line is usually for two members."""

    def __init__(self) -> None:
        self._engines: dict[str, Callable[[str], Awaitable[Speech]]] = {}
        self._kept: dict[str, Speech] = {}
        self._turn = asyncio.Lock()
        self._rests_until = 0.0

    @property
    def able(self) -> bool:
        """False while there is no engine, and for a while after they all failed."""
        return bool(self._engines) and time.monotonic() >= self._rests_until

    async def load(self) -> None:
        try:
            if key := environment.GEMINI_KEY.read(os.environ):
                self._engines["Gemini"] = (await asyncio.to_thread(Gemini, key)).say
            self._engines["Piper"] = (await asyncio.to_thread(Piper)).say
        except PodmateError as error:
            loss = "Gemini has no fallback" if self._engines else "The rooms get cards but no speech"
            log.warning("%s. %s", loss, error)

    async def say(self, text: str) -> Speech | None:
        # Between brackets, Gemini reads stage directions and Piper reads phonemes. A file's name must be neither.
        text = " ".join(re.sub(r"[<>\[\]|]", " ", text).split())
        async with self._turn:
            if text not in self._kept and self.able and (speech := await self._made(text)):
                self._kept = dict([*self._kept.items(), (text, speech)][-KEPT_LINES:])
            return self._kept.get(text)

    async def _made(self, text: str) -> Speech | None:
        for name, engine in list(self._engines.items()):
            try:
                return await engine(text)
            except Exception as error:
                # Not the service's own words, which may quote the line or the key.
                cause = error if isinstance(error, PodmateError) else getattr(error, "code", type(error).__name__)
                log.warning("%s did not speak a line (%s).", name, cause)
        self._rests_until = time.monotonic() + REST_SECONDS
        return None
