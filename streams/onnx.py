"""Loads onnxruntime, which runs the text model and the screen reader."""

import os
from importlib import import_module
from typing import Any


def load_onnxruntime() -> Any:
    """Call it before any library that would import onnxruntime itself."""
    # Otherwise it stores an id for this machine, and reports its use to Microsoft. Its API stops only part of that.
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    return import_module("onnxruntime")
