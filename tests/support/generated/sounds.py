"""Sounds that a test can tell apart, and the answer in which Gemini returns one."""

import base64
import io
import wave

import numpy

RATE = 24_000


def tone(hertz, seconds):
    return (numpy.sin(numpy.arange(RATE * seconds) * 2 * numpy.pi * hertz / RATE) * 9_000).astype("<i2").tobytes()


def as_wav(pcm, channels=1):
    with wave.open(out := io.BytesIO(), "wb") as file:
        file.setparams((channels, 2, RATE, 0, "NONE", ""))
        file.writeframes(pcm)
    return out.getvalue()


def audio(data, mime_type="audio/wav"):
    part = {"inlineData": {"mimeType": mime_type, "data": base64.b64encode(data).decode()}}
    return 200, {"candidates": [{"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}]}
