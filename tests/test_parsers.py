"""Seeded properties of the parsers that read what we did not write: git's diffs, and recordings."""

import gzip
import random
from itertools import pairwise

import pytest

from connectors.git.plumbing import scratch_diff
from podmate.server.recording import Recording
from schemas.codec import encode
from schemas.errors import PodmateError
from tests.released.test_released import RECORDINGS

# Lines that look like a patch's own, and line endings that git does not count.
LINES = [
    b"a\n",
    b"b\n",
    b"\n",
    b"--- a/old/0\n",
    b"+++ b\n",
    b"@@ -1 +1 @@\n",
    b"diff --git a/old/1 b\n",
    b"\\ No newline\n",
]
LINES += [b" \n", b"-\n", b"+\n", b"c\r\n", b"d\re\n", b"\xff\x00\n", b"\x0c\x85\n"]


def some_text(chance, like=None):
    lines = scratch_diff.split_lines(like) if like else [chance.choice(LINES) for _ in range(chance.randint(0, 25))]
    for _ in range(chance.randint(0, 4) if like else 0):
        at = chance.randint(0, len(lines))
        lines[at : at + chance.randint(0, 3)] = chance.choices(LINES, k=chance.randint(0, 3))
    text = b"".join(lines)
    return text[:-1] if chance.random() < 0.2 else text


@pytest.mark.parametrize("seed", range(4))
def test_a_diffs_edits_turn_the_old_text_into_the_new(seed):
    chance = random.Random(seed)
    pairs = [(old := some_text(chance), some_text(chance, old)) for _ in range(150)]
    for (old, new), edits in zip(pairs, scratch_diff.edits(pairs), strict=True):
        lines, wanted = scratch_diff.split_lines(old), scratch_diff.split_lines(new)
        assert all(a.end < b.start and a.new_end < b.new_start for a, b in pairwise(edits))
        for edit in reversed(edits):
            lines[edit.start - 1 : edit.end - 1] = wanted[edit.new_start - 1 : edit.new_end - 1]
        assert b"".join(lines) == new


def entries(path, data):
    path.write_bytes(data)
    return [encode(entry) for entry in Recording(path, "it").entries()]


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_a_recording_that_is_cut_anywhere_is_refused_with_a_line(tmp_path, pack):
    whole, chance = pack(gzip.decompress(RECORDINGS[0].read_bytes()).strip()), random.Random(1)
    for size in [*chance.sample(range(len(whole)), 40), *range(len(whole) - 12, len(whole))]:
        with pytest.raises(PodmateError, match=r"at line \d+"):
            entries(tmp_path / "cut", whole[:size])


def test_a_recording_with_damaged_bytes_is_read_whole_or_refused(tmp_path):
    whole, chance, refused = gzip.decompress(RECORDINGS[0].read_bytes()), random.Random(2), 0
    count = len(entries(tmp_path / "whole", whole))
    for _ in range(100):
        at = chance.randrange(len(whole))
        try:
            assert (
                len(entries(tmp_path / "odd", whole[:at] + chance.randbytes(chance.randint(0, 3)) + whole[at + 2 :]))
                == count
            )
        except PodmateError:
            refused += 1
    assert refused > 50
