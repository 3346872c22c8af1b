"""Which remote-tracking branches are someone's work, and whose."""

import re
from collections.abc import Collection
from datetime import UTC, datetime
from typing import NamedTuple

from connectors.git.history.mainline import long_lived
from connectors.git.keyed_hashes import as_text
from connectors.git.plumbing.command import Git
from connectors.git.plumbing.raw_diff import SHORT
from connectors.git.plumbing.refs import Common
from schemas.domain.work import DORMANT_AFTER, Checkout, Pushed
from schemas.names import as_member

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


def if_any_is_work(git: Git, common: Common, patterns: tuple[str, ...]) -> list[Branch]:
    """All the remotes' branches, or none if they are all long-lived, which spares starting git. It is asked once."""
    refs = common.refs
    has_any = {*_remotes(common)} - {*refs.remotes} or {*refs.remote_names()} - long_lived(common, patterns)
    return refs.once("remote branches", lambda: remote_branches(git, common)) if has_any else []


def copies_of(git: Git, common: Common, local: Collection[str], branches: list[Branch]) -> set[str]:
    """The names of those that are only the remotes' copies of these local branches.

    A name is not enough: a teammate may have pushed to one's branch, or chosen the same name for theirs.
    """
    settings = common.settings
    given = (settings.get("user.email"), settings.get("author.email"), git.env.get("GIT_AUTHOR_EMAIL"))
    mine = {f"<{address}>".lower() for address in given if address}
    named = {name: branch for branch in local for name in _names_for(common, branch)}
    copies = (one for one in branches if one.name in named)
    return {one.name for one in copies if one.email.lower() in mine or _has_had(git, named[one.name], one.tip)}


def built_on(common: Common, checkouts: Collection[Checkout]) -> set[str]:
    """The local branches that these checkouts are on, or have all the commits of."""
    refs = common.refs
    found = {checkout.branch for checkout in checkouts if checkout.branch}
    commits = {commit for checkout in checkouts for commit in checkout.commits}
    return found | {name for name in refs.names("refs/heads/") if refs.tips[f"refs/heads/{name}"][:SHORT] in commits}


def _names_for(common: Common, branch: str) -> set[str]:
    settings, refs = common
    tracked = settings.get(f"branch.{branch}.remote")
    pushed_to = settings.get(f"branch.{branch}.pushremote"), settings.get("remote.pushdefault")
    found = {f"{remote}/{branch}" for remote in (*refs.remotes, tracked, *pushed_to) if remote}
    if merge := settings.get(f"branch.{branch}.merge"):
        found.add(f"{tracked}/{merge.removeprefix('refs/heads/')}")
    return found


def _has_had(git: Git, branch: str, commit: str) -> bool:
    """Whether the local branch has held this commit at any time that its reflog remembers."""
    earlier = git.lines("rev-list", "--walk-reflogs", f"refs/heads/{branch}", "--", ok=(0, 128))
    stdin = "".join([f"{commit}\n", *(f"^{tip}\n" for tip in earlier)]).encode()
    return not git.run("rev-list", "--max-count=1", "--stdin", stdin=stdin)


def _remotes(common: Common) -> list[str]:
    return [key[len("remote.") : -len(".url")] for key in common.settings if re.fullmatch(r"remote\..+\.url", key)]
