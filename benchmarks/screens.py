"""How often the change gate asks for a reading: `python -m benchmarks.screens DIR`.

DIR holds sequences named `NAME_0base.jpg`, `NAME_1idle.jpg`, `NAME_3typed.jpg` or `NAME_3scroll.jpg`, `NAME_4tab.jpg`.
They are played as a working day in which each second is idle, typing, scrolling or a switch of tab.
"""

import io
import random
import sys
import time
from collections import Counter
from pathlib import Path

from PIL import Image

from streams.vision.changes import ChangeGate

MIX = {"idle": 60, "typed": 30, "scroll": 7, "tab": 3}
SECONDS = 2000


def load(folder):
    sequences = {}
    for file in sorted(folder.glob("*_*.jpg")):
        name, _, step = file.stem.rpartition("_")
        sequences.setdefault(name, {})[step[1:]] = Image.open(file).convert("L")
    return list(sequences.values())


def recompressed(picture, quality):
    out = io.BytesIO()
    picture.save(out, "JPEG", quality=quality)
    return Image.open(out).convert("L")


def play(sequences, qualities):
    """Each sequence is a screen with its own gate and clock, since none has both typing and scrolling."""
    chance, seen, calls, spent = random.Random(1), Counter(), Counter(), 0.0
    screens = [{"frames": frames, "gate": ChangeGate(), "now": 0, "at": "base"} for frames in sequences]
    for screen in screens:
        screen["copies"] = {
            step: [recompressed(frame, quality) for quality in qualities] or [frame]
            for step, frame in screen["frames"].items()
        }
    for kind in chance.choices(list(MIX), list(MIX.values()), k=SECONDS):
        able = [screen for screen in screens if kind in screen["frames"]]
        if kind in ("typed", "scroll"):
            # The other tab was never typed in or scrolled, so a screen must first switch back, which counts too.
            screen = chance.choice([each for each in able if each["at"] != "tab"] or able)
        else:
            screen = chance.choice([each for each in able if kind == "tab" and each["at"] == "tab"] or able)
        if screen["at"] == "tab" and kind != "idle":
            kind, step = "tab", "base"
        elif kind == "idle":
            step = {"base": "idle", "idle": "base"}.get(screen["at"], screen["at"])
        else:
            step = "base" if screen["at"] == kind else kind
        screen["at"], screen["now"], started = step, screen["now"] + 1, time.process_time()
        calls[kind] += screen["gate"].wants(chance.choice(screen["copies"][step]), screen["now"])
        seen[kind] += 1
        spent += time.process_time() - started
    total = sum(calls.values())
    print(f"  {total} calls in {SECONDS} s: {SECONDS / total:.1f} times fewer, {spent / SECONDS * 1000:.0f} ms a frame")
    print("  " + ", ".join(f"{kind} {calls[kind]} of {seen[kind]}" for kind in MIX))


if __name__ == "__main__":
    if len(sys.argv) != 2 or not (found := load(Path(sys.argv[1]))):
        sys.exit(__doc__)
    print("As captured:")
    play(found, ())
    print("Each frame compressed again, at a JPEG quality of 30, 50 or 80:")
    play(found, (30, 50, 80))
