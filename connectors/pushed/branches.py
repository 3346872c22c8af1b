"""Which remote-tracking branches are someone's work, and whose."""

import re
from collections.abc import Collection
from datetime import UTC, datetime
from typing import NamedTuple

from connectors.git.history.mainline import long_lived
from connectors.git.keyed_hashes import as_text
from connectors.git.plumbing.command import Git
from connectors.git.plumbing.refs import Common
from schemas.domain.work import DORMANT_AFTER, Pushed
from schemas.fields import as_member

_BOT_AUTHOR = re.compile(r"\[bot\]|(?<![a-z])(dependa|renovate|snyk-?)?bot@|^renovate bot ", re.IGNORECASE)
_BOT_BRANCH = re.compile(r"(dependabot|renovate|gh-readonly-queue|pre-commit-ci|snyk|release-please)[/-]")
_FIELDS = "--format=%(refname)%00%(symref)%00%(objectname)%00%(committerdate:unix)%00%(authorname)%00%(authoremail)"


class Branch(NamedTuple):
    """`remote` and `bare` are the two parts of its name."""

    remote: str
    bare: str
    tip: str
    at: int
    author: str
    email: str

    @property
    def name(self) -> str:
        return f"{self.remote}/{self.bare}"

    @property
    def is_bot(self) -> bool:
        return bool(_BOT_BRANCH.match(self.bare) or _BOT_AUTHOR.search(f"{self.author} {self.email}"))

    def is_live(self, now: float) -> bool:
        """Whether a collision with it would interrupt."""
        return now - self.at < DORMANT_AFTER.total_seconds() and not self.is_bot

    def described(self, tips: tuple[str, ...] = ()) -> Pushed:
        at = datetime.fromtimestamp(min(max(self.at, 0), datetime.now(UTC).timestamp()), UTC)
        return Pushed(as_member(as_text(self.author)), at.replace(microsecond=0), self.is_bot, tips)


def remote_branches(git: Git, common: Common, pattern: str = "refs/remotes") -> list[Branch]:
    """Of every remote, the newest first."""
    remotes = sorted(_remotes(common), key=len, reverse=True)
    found = []
    for line in git.lines("for-each-ref", _FIELDS, pattern):
        ref, link, tip, at, author, email = [*line.split("\0"), "", "", "", "", ""][:6]
        name = ref.removeprefix("refs/remotes/")
        remote = next((one for one in remotes if name.startswith(f"{one}/")), name.partition("/")[0])
        if at.isdecimal() and not link:
            found.append(Branch(remote, name[len(remote) + 1 :], tip, int(at), author, email))
    return sorted(found, key=lambda branch: -branch.at)


def has_any(common: Common, patterns: tuple[str, ...]) -> bool:
    """False spares starting git, in a repository whose remotes have only long-lived branches."""
    refs = common.refs
    return bool({*_remotes(common)} - {*refs.remotes} or {*refs.remote_names()} - long_lived(common, patterns))


def copies_of(common: Common, local: Collection[str]) -> set[str]:
    """The names that these local branches have on the remotes, or are built on."""
    settings, refs = common
    found = set()
    for branch in local:
        tracked = settings.get(f"branch.{branch}.remote")
        remotes = (
            *refs.remotes,
            tracked,
            settings.get(f"branch.{branch}.pushremote"),
            settings.get("remote.pushdefault"),
        )
        found |= {f"{remote}/{branch}" for remote in remotes if remote}
        if merge := settings.get(f"branch.{branch}.merge"):
            found.add(f"{tracked}/{merge.removeprefix('refs/heads/')}")
    return found


def _remotes(common: Common) -> list[str]:
    return [key[len("remote.") : -len(".url")] for key in common.settings if re.fullmatch(r"remote\..+\.url", key)]
