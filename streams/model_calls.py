"""How often this process has used each model. Whoever runs the stage reports it."""

from collections import Counter
from typing import Literal

ModelName = Literal["text", "ocr", "gemini"]

model_calls = Counter[ModelName]()
