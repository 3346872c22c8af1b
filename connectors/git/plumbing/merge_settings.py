"""The settings that decide what git makes of a merge."""

import re
from functools import cache
from pathlib import Path
from typing import Literal, NamedTuple

from connectors.git.plumbing.command import Git
from schemas.domain.work import Merging

RENAME_LIMIT = 7_000
HONOURS_ALGORITHM = 2, 47
HONOURS_RENAMES = 2, 50
"""Merges by an older git go by neither setting."""


class MergeSettings(NamedTuple):
    """`drivers` and `filters` name those that have a command. Git passes over any other that an attribute names."""

    renames: bool = True
    rename_limit: int = RENAME_LIMIT
    directory_renames: Literal["conflict", "true", "false"] = "conflict"
    renormalize: bool = False
    algorithm: str = "histogram"
    default_driver: str = "text"
    drivers: frozenset[str] = frozenset()
    filters: frozenset[str] = frozenset()
    autocrlf: bool = False
    attributes_file: str | None = None

    @classmethod
    def of(cls, config: dict[str, str]) -> "MergeSettings":
        renames = config.get("merge.renames", config.get("diff.renames", "true"))
        limit = config.get("merge.renamelimit", config.get("diff.renamelimit", ""))
        directories = config.get("merge.directoryrenames", "conflict").lower()
        algorithm = config.get("diff.algorithm", "histogram").lower()
        return cls(
            renames=is_true(renames) or git_version() < HONOURS_RENAMES,
            rename_limit=(int(limit) if limit.isdecimal() else 0) or RENAME_LIMIT,
            directory_renames="conflict" if directories == "conflict" else "true" if is_true(directories) else "false",
            renormalize=is_true(config.get("merge.renormalize", "false")),
            algorithm=algorithm if algorithm == "histogram" or git_version() >= HONOURS_ALGORITHM else "histogram",
            default_driver=config.get("merge.default", "text"),
            drivers=_named(config, r"merge\.(.+)\.driver"),
            filters=_named(config, r"filter\.(.+)\.(?:clean|process)"),
            autocrlf=is_true(config.get("core.autocrlf", "false")),
            attributes_file=config.get("core.attributesfile"),
        )

    @property
    def reported(self) -> Merging:
        return Merging(self.renames, self.directory_renames)

    def driver_for(self, attributes: dict[str, str]) -> str:
        """`text`, `binary`, `union`, or one of `drivers`."""
        name = attributes.get("merge", self.default_driver)
        return name if name in self.drivers or name in ("binary", "union") else "binary" if name == "unset" else "text"


def is_true(value: str) -> bool:
    """A setting that is written with no value is on, and so are `core.autocrlf=input` and `diff.renames=copies`."""
    return value.lower() not in ("false", "no", "off", "0")


@cache
def git_version() -> tuple[int, ...]:
    (line,) = Git(Path(Path.cwd().anchor)).lines("version")
    return tuple(map(int, re.findall(r"\d+", line)[:2]))


def _named(config: dict[str, str], pattern: str) -> frozenset[str]:
    return frozenset(found[1] for key, command in config.items() if command and (found := re.fullmatch(pattern, key)))
