"""Names the gaps between a file's lines by what surrounds them, so that they can be found in another version of it.

Teammates branch from different commits of main, where the same code has different line numbers. A gap's name is a
keyed hash of the lines on both sides, taking more of them until no other gap in the file has the same.
"""

from collections import defaultdict
from collections.abc import Iterable

from connectors.git.keyed_hashes import Keyed
from schemas.domain.work import ANCHOR_WIDTH

MAX_REACH = 8


def name_gaps(lines: list[bytes], wanted: Iterable[int], keyed: Keyed) -> dict[int, str]:
    """Gap n lies before line n, counting from 1."""
    padded = [b""] * (MAX_REACH + 1) + lines + [b""] * MAX_REACH
    unnamed = set(wanted)
    names = {}
    rivals: Iterable[int] = range(1, len(lines) + 2)
    for reach in range(1, MAX_REACH + 1):
        around = {tuple(padded[gap + MAX_REACH - reach : gap + MAX_REACH + reach]) for gap in unnamed}
        alike = defaultdict(list)
        for gap in rivals:
            if (window := tuple(padded[gap + MAX_REACH - reach : gap + MAX_REACH + reach])) in around:
                alike[window].append(gap)
        for window, gaps in alike.items():
            if len(gaps) == 1 or reach == MAX_REACH:
                for order, gap in enumerate(gaps):
                    if gap in unnamed:
                        names[gap] = keyed(str(order), *window)[:ANCHOR_WIDTH]
        unnamed -= names.keys()
        rivals = sorted(gap for gaps in alike.values() if len(gaps) > 1 for gap in gaps)
    return names
