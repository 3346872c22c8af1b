"""The lowest and highest version that a requirement allows, in a form that can be compared without being read.

A version is written as bits that sort as versions do. One is above another exactly if, after some prefix that they
share, it has a 1 where the other has a 0. So a floor gives its prefixes before each 1, a ceiling those before each 0,
and the two clash if they have one in common, which keyed hashes of them show just as well.

Whatever is not certain widens the range: gaps, pre-releases and parts after the fourth.
"""

import re
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from packaging.specifiers import SpecifierSet

PARTS = 4
LARGEST = 2**48
BELOW, AT, ABOVE = range(3)

Point = tuple[int, ...]
"""The parts of a version, and then whether it is just below that, at it or just above."""


class Range(NamedTuple):
    floor: Point | None = None
    ceiling: Point | None = None

    def excludes(self, other: "Range") -> bool:
        return any(a.floor and b.ceiling and a.floor > b.ceiling for a, b in ((self, other), (other, self)))


def prefixes(point: Point | None, before: str) -> list[str]:
    """Those that come before this bit. Each number is its length in ones, a zero, and its own bits."""
    numbers = (f"{number + 1:b}"[1:] for number in point or ())
    bits = "".join(f"{'1' * len(one)}0{one}" for one in numbers)
    return [bits[:at] for at, bit in enumerate(bits) if bit == before]


def python_range(specifiers: "SpecifierSet") -> Range:
    from packaging.version import InvalidVersion, Version

    ranges = []
    for one in specifiers:
        try:
            version = Version(one.version.removesuffix(".*"))
        except InvalidVersion:
            continue
        if version.epoch:
            return Range()
        if one.operator == "~=" or (one.operator == "==" and one.version.endswith(".*")):
            series = version.release[: -1 if one.operator == "~=" else None]
            ranges.append(_compared("<", (*series[:-1], series[-1] + 1)))
            ranges.append(_compared(">=", version.release, version.is_prerelease or one.operator == "=="))
        else:
            ranges.append(_compared(one.operator, version.release, version.is_prerelease, version.is_postrelease))
    return _common(ranges)


def npm_range(written: str) -> Range:
    """A tag, an address or a workspace allows anything."""
    import nodesemver

    try:
        choices = nodesemver.make_range(written, loose=False).set
    except ValueError:
        return Range()
    ranges = []
    for choice in choices:
        bounded = [(one.operator or "==", one.semver) for one in choice if one.value]
        ranges.append(_common(_compared(op, (v.major, v.minor, v.patch), bool(v.prerelease)) for op, v in bounded))
    floors, ceilings = ([point for point in points if point] for points in zip(*ranges, Range(), strict=True))
    return Range(
        min(floors) if len(floors) == len(ranges) else None, max(ceilings) if len(ceilings) == len(ranges) else None
    )


def poetry_range(written: str) -> Range:
    """Its caret and tilde are npm's, and the rest is Python's."""
    from packaging.specifiers import InvalidSpecifier, SpecifierSet

    if re.match(r"\^|~[^=]", written):
        return npm_range(written.replace(",", " "))
    try:
        return python_range(SpecifierSet(f"=={written}" if written[:1].isdigit() else written))
    except InvalidSpecifier:
        return Range()


def _compared(operator: str, release: Sequence[int], is_before: bool = False, is_after: bool = False) -> Range:
    """`is_before` and `is_after`: the version is near this release, as a pre-release or a post-release is."""
    if max(release) > LARGEST:
        return Range()
    parts = (*release, *[0] * PARTS)[:PARTS]
    is_after = is_after or any(release[PARTS:])
    floor = (*parts, BELOW if is_before else ABOVE if operator == ">" else AT)
    ceiling = (*parts, ABOVE if is_after else BELOW if operator == "<" or is_before else AT)
    return Range(floor if operator in (">", ">=", "==") else None, ceiling if operator in ("<", "<=", "==") else None)


def _common(ranges: Iterable[Range]) -> Range:
    floors, ceilings = zip(*ranges, Range(), strict=True)
    return Range(max(filter(None, floors), default=None), min(filter(None, ceilings), default=None))
