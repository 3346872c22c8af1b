"""Lines made into sound: real Piper, and the real Gemini SDK against a loopback server that answers as documented."""

import asyncio
import json
import sys

import numpy
import pytest

from connectors.livekit import speech
from connectors.livekit.speech import Speaker, Speech
from tests.support.generated.sounds import as_wav, audio, tone
from tests.support.services import gemini as stand_in

LINE = "bob is researching LiveKit while alice works on the agent."
TONE = tone(400, seconds=0.1)


def failure(code):
    return stand_in.failure(code, "Refused for the key hush-hush.")


@pytest.fixture
def gemini(monkeypatch):
    with stand_in.serving() as server:
        monkeypatch.setenv("GEMINI_API_KEY", "hush-hush")
        monkeypatch.setenv("PODMATE_GEMINI_URL", server.url)
        yield server


@pytest.fixture
def no_piper(monkeypatch):
    monkeypatch.setitem(sys.modules, "piper", None)


def say(*lines):
    async def job():
        await speaker.load()
        return [await speaker.say(line) for line in lines]

    speaker = Speaker()
    return asyncio.run(job()), speaker


@pytest.mark.parametrize("answer", [audio(as_wav(TONE)), audio(TONE, "audio/L16;codec=pcm;rate=24000")])
def test_gemini_gets_the_line_alone_and_once_with_no_directions_in_it(gemini, no_piper, answer):
    gemini.answers = [answer]
    hostile = "bob edits <scream>\n[[laugh]].py"
    assert say(hostile, hostile)[0] == [Speech(TONE, 24_000)] * 2
    ((path, key, body),) = gemini.asked
    assert (path, key) == ("/v1/models/gemini-3.8-flash-lite-tts:generateContent", "hush-hush")
    assert body.pop("contents") == [{"role": "user", "parts": [{"text": "bob edits scream laugh .py"}]}]
    # Google's JSON takes a field's name in either spelling, and the SDK mixes them.
    assert json.loads(json.dumps(body).replace("_", "").lower()) == {
        "generationconfig": {
            "responsemodalities": ["audio"],
            "speechconfig": {"voiceconfig": {"prebuiltvoiceconfig": {"voicename": "kore"}}},
        }
    }


def test_an_overloaded_gemini_is_asked_again(gemini, no_piper):
    gemini.answers = [failure(503), audio(as_wav(TONE))]
    assert say(LINE)[0] == [Speech(TONE, 24_000)]


@pytest.mark.parametrize(
    ("answer", "cause"),
    [
        (failure(429), "429"),
        (failure(400), "400"),
        (stand_in.BLOCKED_PROMPT, "no audio"),
        ((200, b'{"candidates": [{'), "Gemini did not speak"),
        (audio(TONE, "audio/mpeg"), "unknown format"),
        (audio(as_wav(TONE, channels=2)), "unknown format"),
        (audio(as_wav(TONE * 601)), "too long"),
    ],
)
def test_a_failure_is_logged_by_its_cause_and_the_speaker_rests(gemini, no_piper, caplog, answer, cause):
    gemini.answers = [answer]
    spoken, speaker = say(LINE, "Another line.")
    assert (spoken, speaker.able) == ([None, None], False)
    assert cause in caplog.text and "hush-hush" not in caplog.text
    assert "Another" not in json.dumps(gemini.asked)


def test_piper_speaks_when_gemini_is_too_slow(gemini, monkeypatch, caplog):
    gemini.answers = [stand_in.SILENCE]
    monkeypatch.setattr(speech, "GEMINI_SECONDS", 0.3)
    ((pcm, rate),), speaker = say(LINE)
    samples = numpy.frombuffer(pcm, "<i2")
    assert 2 < len(samples) / rate < 8 and samples.std() > 1_000
    assert speaker.able and "TimeoutError" in caplog.text


def test_without_the_extra_it_says_so_once(no_piper, caplog):
    spoken, speaker = say(LINE, LINE)
    assert (spoken, speaker.able) == ([None, None], False)
    assert len(caplog.messages) == 1 and "podmate[room,voice]" in caplog.text


@pytest.mark.parametrize("voice", ["nonsense", "missing.onnx"])
def test_a_wrong_voice_names_its_setting(monkeypatch, caplog, voice):
    monkeypatch.setenv("PODMATE_PIPER_VOICE", voice)
    assert say(LINE)[0] == [None]
    assert "PODMATE_PIPER_VOICE" in caplog.text
