"""`make setup` names a Python or a platform that has no wheels."""

import pytest

from podmate.tools.platforms import obstacle


@pytest.mark.parametrize(
    "given",
    [((3, 11), "Linux", "x86_64", "2.28"), ((3, 14), "Linux", "aarch64", "2.41"), ((3, 13), "Darwin", "arm64", "26.0")],
)
def test_a_platform_with_wheels_passes(given):
    assert obstacle(*given) is None


@pytest.mark.parametrize(
    ("given", "said"),
    [
        (((3, 15), "Linux", "x86_64", "2.36"), "3.11 to 3.14, and this is 3.15"),
        (((3, 9), "Darwin", "arm64", "15.1"), "3.11 to 3.14, and this is 3.9"),
        (((3, 12), "Darwin", "x86_64", "15.1"), "no wheels for macOS 15.1 on x86_64"),
        (((3, 12), "Darwin", "arm64", "14.7"), "no wheels for macOS 14.7 on arm64"),
        (((3, 12), "Linux", "x86_64", "2.17"), "no wheels for Linux with glibc 2.17"),
        (((3, 12), "Linux", "x86_64", ""), "no wheels for Linux without glibc"),
        (((3, 12), "Windows", "AMD64", ""), "no wheels for Windows"),
    ],
)
def test_another_is_named(given, said):
    assert said in obstacle(*given)
