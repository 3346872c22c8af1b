"""A file that is open on one member's screen while a teammate has unpushed changes in it.

A screen shows a name, and at best the folders just above it. That is a warning only if it can be no other file;
otherwise it is recorded, and interrupts no one. Once the viewer has changed the file too, their report knows better.
"""

from collections.abc import Iterator
from itertools import combinations
from typing import NamedTuple

from schemas.domain.collisions import RANK, Card, Collision, Side
from schemas.domain.work import FileChange, in_words
from schemas.fields import MAX_SYMBOLS
from streams.rules.detectors.interface import Detector, Key
from streams.rules.prediction.workspace import Workspace
from streams.rules.state.pod import Pod, Screen

# Nearly every project has one of these, so the name alone does not even say which repository it is in.
_EVERYWHERE = frozenset(
    [
        "__init__",
        "__main__",
        "app",
        "application",
        "base",
        "build",
        "cargo",
        "cmakelists",
        "common",
        "config",
        "conftest",
        "constants",
        "dockerfile",
        "helpers",
        "index",
        "layout",
        "lib",
        "main",
        "makefile",
        "mod",
        "models",
        "package",
        "page",
        "pom",
        "pyproject",
        "readme",
        "requirements",
        "route",
        "routes",
        "server",
        "settings",
        "setup",
        "style",
        "styles",
        "test",
        "tests",
        "tsconfig",
        "types",
        "urls",
        "util",
        "utils",
        "views",
    ]
)


class Candidate(NamedTuple):
    """`parts` is how many parts of the file's path the screen shows."""

    workspace: Workspace
    file: FileChange
    parts: int


def collisions(pod: Pod) -> list[Collision]:
    editing = [screen for _, screen in sorted(pod.screens.items()) if screen.observation.file]
    resolved = {screen.id: candidates(pod, screen) for screen in editing}
    found = [collision for screen in editing for collision in _against_work(pod, screen, resolved[screen.id])]
    found += _between_screens([screen for screen in editing if not resolved[screen.id]])
    # A member may share two screens.
    worst: dict[Key, Collision] = {DETECTOR.key(one): one for one in sorted(found, key=lambda one: RANK[one.severity])}
    return [*worst.values()]


def candidates(pod: Pod, screen: Screen) -> list[Candidate]:
    """The changed files that the screen could be showing, in the repositories that its member has checked out."""
    shown = _parts(screen.observation.file or "")
    own = _own(pod, screen)
    found = []
    for workspace in pod.workspaces.values():
        for file in workspace.by_name.get(shown[-1], ()):
            checkouts = [mine for mine in own if mine.shares_repo_with(workspace)]
            roots = {name.casefold() for one in (workspace, *checkouts) for name in _names(one)}
            if (checkouts or not own) and (parts := _agreeing(shown, _parts(file.path), roots)):
                found.append(Candidate(workspace, file, parts))
    return found


def side_of(screen: Screen) -> Side:
    seen = screen.observation
    return Side(
        screen.member, f"{screen.member}/screen", "", None, seen.file or "", "unsaved" if seen.unsaved else "viewing"
    )


def _against_work(pod: Pod, screen: Screen, found: list[Candidate]) -> Iterator[Collision]:
    is_one_file = all(
        one.file.path == found[0].file.path and one.workspace.shares_repo_with(found[0].workspace) for one in found
    )
    changed_by_viewer = any(one.workspace.member == screen.member for one in found)
    for workspace, file, parts in found:
        if workspace.member != screen.member:
            # The sidecar vouches for its own repository, and a checkout shows that the viewer works in that one.
            named = parts > 1 or (file.depth and _own(pod, screen)) or _stem(file.path) not in _EVERYWHERE
            certain = is_one_file and parts >= file.depth and named
            repo = workspace.work.checkout.repo
            yield Collision(
                kind="screen",
                repo=repo.name,
                repo_id=repo.marks[0],
                path=file.path,
                severity="warn" if certain and not (file.quiet or changed_by_viewer) else "info",
                cause="open_file" if certain else "same_name",
                conflict=False,
                sides=(workspace.side(file, file.hunks), side_of(screen)),
                symbols=tuple(
                    name for name in file.symbols[:MAX_SYMBOLS] if name.rpartition(".")[2] == screen.observation.symbol
                ),
            )


def _between_screens(screens: list[Screen]) -> Iterator[Collision]:
    """With no report that knows the file, two screens with one name on them are worth a record and no more."""
    for first, second in combinations(screens, 2):
        a, b = side_of(first), side_of(second)
        if a.member != b.member and _agreeing(_parts(a.path), _parts(b.path), set()):
            yield Collision("screen", "", "", a.path.rpartition("/")[2], "info", "same_name", False, (a, b))


def _agreeing(shown: list[str], path: list[str], roots: set[str]) -> int:
    """How many last parts the two have in common, or 0 if they part ways. The checkout's own folder counts as one."""
    length = min(len(shown), len(path))
    if shown[-length:] != path[-length:]:
        # Some editors show only the project and the name.
        return int(len(shown) == 2 and shown[0] in roots and shown[1] == path[-1])
    return length + (len(shown) > length and shown[-length - 1] in roots)


def _own(pod: Pod, screen: Screen) -> list[Workspace]:
    return [workspace for workspace in pod.workspaces.values() if workspace.member == screen.member]


def _names(workspace: Workspace) -> tuple[str, str]:
    return workspace.work.checkout.name, workspace.work.checkout.repo.name


def _parts(path: str) -> list[str]:
    return [part for part in path.casefold().replace("\\", "/").split("/") if part not in ("", ".")] or [""]


def _stem(path: str) -> str:
    return _parts(path)[-1].partition(".")[0]


def _card(collision: Collision) -> Card:
    """For the viewer alone, who is the one that can still avoid it."""
    holder, viewer = collision.sides
    if holder.status in ("viewing", "unsaved"):
        message = f"{holder.member} and {viewer.member} both have a file called {collision.path} open."
        return Card(message, "No report says which file that is.", "Compare notes before changing it.", "ping_teammate")
    lines = f" ({in_words(holder.lines)})" if holder.lines else ""
    if collision.cause == "same_name":
        message = f"{viewer.member} has {viewer.path} open, and {holder.member} has changed {collision.path}{lines}."
        why = "The screen does not show whether that is the same file."
    else:
        message = f"{viewer.member} has {collision.path} open, and {holder.member} has unpushed changes in it{lines}."
        why = (
            f"Both are in the function {collision.symbols[0]}."
            if collision.symbols
            else "What is on the screen lacks those changes."
        )
    return Card(message, why, f"Ask {holder.member} before changing it.", "ping_teammate", to=(viewer.member,))


DETECTOR = Detector(_card, on_screens=collisions)
