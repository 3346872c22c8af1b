"""The other side's changes, ready to be shown: to a person by `podmate diff`, and to a coding agent over MCP."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from connectors.git.diff.excerpts import Texts, conflicts_in, where_they_meet
from connectors.git.work.markers import Marked, with_markers
from connectors.git.work.reader import Reader
from connectors.git.work.shown import Shown, ShownFile, commit_entries, main_entries, own_entries, shown, under
from podmate.laptop.diffs import finding
from podmate.laptop.diffs.finding import Wanted
from podmate.laptop.diffs.local_sides import LocalSides
from podmate.laptop.here import client_of
from podmate.laptop.joined import Joined
from podmate.laptop.nearby.last_known import last_known
from schemas.codec import decode
from schemas.domain.kinds import CAUSES, SEEN_IN_GIT
from schemas.domain.work import FileChange
from schemas.errors import PodmateError
from schemas.http.status import PodStatus
from schemas.text import counted, listed

if TYPE_CHECKING:
    from podmate.laptop.here import Here

LOCAL_BYTES = 2**27

_LEFT_OUT = {
    "binary": "It is a binary file.",
    "large": "It is too large to show.",
    "unreadable": "It cannot be read as git would store it.",
}


class Change(NamedTuple):
    """One side's change to one file. `note` says what is not in its `lines`.

    `checkout` is the name of that side's worktree, or of the pushed or main branch.
    """

    who: str
    checkout: str
    file: ShownFile
    lines: list[str]
    note: str

    @property
    def path(self) -> str:
        return self.file.path


class Changes(NamedTuple):
    """`problems` say what could not be had."""

    shown: list[Change]
    problems: list[str]


class _Options(NamedTuple):
    merged: bool
    whole: bool
    silent: set[str]


def changes(repository: "Here", root: Path, folder: Path, word: str | None, merged: bool, whole: bool) -> Changes:
    """`word` is a card's id, or a path from `folder`. With none, all the cards of the worktree at `root`."""
    result = Changes([], [])
    checkouts = LocalSides(repository)
    status = None
    try:
        status = client_of(repository).status()
    except PodmateError as error:
        if word is None or not (folder / word).exists():
            raise
        result.problems.append(f"Teammates' unpushed work is unknown. {error}")
    wanted = _wanted(status, checkouts, root, folder, word, result.problems)
    allowed = [one for one in wanted if not checkouts.at(one.root).config.ignores(one.path)]
    if wanted and not allowed:
        raise PodmateError(f"{wanted[0].path} is ignored, so Podmate never shows it.")
    groups: dict[object, list[Wanted]] = {}
    for one in allowed:
        card = one.card.card_of(repository.member) if one.card else None
        party = (one.theirs.workspace, one.theirs.branch) if one.theirs else bool(one.card and one.card.unpushed)
        groups.setdefault((one.root, card, party), []).append(one)
    options = _Options(merged, whole, set())
    for group in groups.values():
        try:
            result.shown.extend(_of_one_side(repository, status, checkouts, group, options))
        except PodmateError as error:
            if str(error) not in result.problems:
                result.problems.append(str(error))
    return result


def _wanted(
    status: PodStatus | None,
    checkouts: LocalSides,
    root: Path,
    folder: Path,
    word: str | None,
    problems: list[str],
) -> list[Wanted]:
    is_a_file = word is not None and "\0" not in word and (folder / word).exists()
    if word and not is_a_file and (parts := finding.card_named(status, word)):
        if all(part.kind not in SEEN_IN_GIT for part in parts):
            raise PodmateError("That card is not about changes to files, so it has no diff.")
        return finding.on_cards(parts, root, checkouts)
    here = finding.on_cards(finding.in_worktree(finding.cards_of(status), root, checkouts), root, checkouts)
    if word is None:
        if not here:
            raise PodmateError("This checkout has no open card: give a path, to see who else has changed it.")
        return here
    path = finding.path_in(root, folder, word)
    if checkouts.at(root).config.ignores(path):
        raise PodmateError(f"{path} is ignored, so Podmate never shows it.")
    wanted = finding.at_path(path, root, checkouts, here)
    known = {one.theirs.workspace for one in wanted if one.theirs} | checkouts.own.keys()
    repo = checkouts.at(root).checkout.repo.name
    elsewhere = (
        one for one in (status.workspaces if status else ()) if one.workspace not in known and one.repo == repo
    )
    if unasked := [one.member for one in elsewhere if any(finding.is_under(file.path, path) for file in one.files)]:
        names = listed([*dict.fromkeys(unasked)])
        problems.append(f"The work of {names} there is on no card of yours, and a teammate's is shown only for a card.")
    elif not (wanted or is_a_file):
        raise PodmateError(f"{word} is no open card of yours, nor a file here: `podmate status` lists your cards.")
    return wanted


def _of_one_side(
    repository: "Here", status: PodStatus | None, checkouts: LocalSides, group: list[Wanted], options: _Options
) -> Iterator[Change]:
    first = group[0]
    ours = checkouts.of(first.ours, first.root) if first.ours else checkouts.at(first.root)
    paths = {one.theirs.path if one.theirs else one.path for one in group}
    source: Reader | Shown | None = None
    # Whether two changes are the same cannot be told from where they meet.
    if is_alike := any(one.card and one.card.alike for one in group):
        options = options._replace(whole=True)
    side = first.theirs
    if side is None and first.card and first.card.unpushed:
        source = checkouts.local_main(first.root)
        who = f"{source.checkout.branch}, not pushed yet"
        theirs = shown(source, under(own_entries(source), _names_on_main(group)), LOCAL_BYTES)
    elif side is None:
        who = ours.checkout.target or "main"
        commit = next((one.card.alike.commit for one in group if one.card and one.card.alike), "")
        entries = commit_entries(ours, commit) if commit and not options.merged else []
        who += f" ({commit})" * bool(entries)
        theirs = shown(ours, entries or under(main_entries(ours), _names_on_main(group)), LOCAL_BYTES)
        if not theirs.files:
            raise PodmateError(
                f"The change to {listed(sorted(paths))} is not in your copy of {who}: fetch, and ask again."
            )
    else:
        source = _source(repository, status, checkouts, group, options.silent)
        if isinstance(source, Shown):
            theirs = source
        else:
            entries = own_entries(source)
            theirs = shown(source, entries if is_alike else under(entries, paths), LOCAL_BYTES)
        who = (
            f"{side.checkout} ({side.member})" if side.pushed_at else f"{side.member} ({side.branch or side.checkout})"
        )
        if first.folder or side.workspace in checkouts.own:
            who = f"your worktree {side.checkout}"
    files = [file for file in theirs.files if not any(map(ours.config.ignores, (file.path, file.old_path)))]
    wanted = {name for one in group for name in (one.path, one.theirs.path if one.theirs else one.path)}
    own = shown(ours, under(own_entries(ours), wanted | {file.old_path for file in files}), LOCAL_BYTES).files
    labels = ours.checkout.branch or "HEAD", who
    marked = with_markers(ours, source, [file.path for file in files], labels) if options.merged and files else {}
    for file in files:
        mine = next((one for one in own if {one.path, one.old_path} & {file.path, file.old_path}), None)
        lines = [span for one in group if one.theirs and one.theirs.path == file.path for span in one.theirs.lines]
        excerpt, note = _excerpt(file, mine, lines, marked.get(file.path), options)
        if options.merged and any(one.card and one.card.breakage for one in group):
            note = f"{note} The result will not build.".lstrip()
        yield Change(who, side.checkout if side else who, file, excerpt, note)
    if side and (missing := paths - {name for file in files for name in (file.path, file.old_path)}):
        raise PodmateError(f"The change to {listed(sorted(missing))} from {who} is gone, ignored or not shared.")


def _names_on_main(group: list[Wanted]) -> set[str]:
    cards = [one.card for one in group if one.card]
    broken = (card.breakage.on_main for card in cards if card.breakage)
    return {*(one.path for one in group), *(card.path for card in cards), *broken}


def _source(
    repository: "Here", status: PodStatus | None, checkouts: LocalSides, group: list[Wanted], silent: set[str]
) -> Reader | Shown:
    """Only what is not on this machine is asked for."""
    root, _, side, _, card, folder = group[0]
    assert side
    if side.pushed_at:
        if reader := checkouts.pushed(root, side.checkout):
            return reader
        raise PodmateError(f"{side.checkout} is gone.")
    if folder := folder or checkouts.everywhere.get(side.workspace):
        return checkouts.of(side, folder)
    if not (card and status and isinstance(repository, Joined)):
        raise PodmateError(f"The checkout {side.checkout} is gone.")
    if reader := _as_pushed(repository, checkouts, group):
        return reader
    from podmate.laptop.diffs.asking import ask

    return ask(repository, status, card, side, len(group) > 1, silent)


def _as_pushed(joined: Joined, checkouts: LocalSides, group: list[Wanted]) -> Reader | None:
    """The teammate's branch as this clone has fetched it, if these files are there just as they reported them."""
    root, _, side, *_ = group[0]
    refs = checkouts.at(root).common.refs
    names = [name.removeprefix("refs/remotes/") for name in refs.copies(side.branch or "")] if side else []
    if not (side and side.branch and (reader := checkouts.pushed(root, names[0]))):
        return None
    paths = {one.theirs.path for one in group if one.theirs}
    touches = (one for one in last_known(joined, 2).found.touches if one.workspace == side.workspace and one.change)
    with suppress(PodmateError):
        reported = {one.path: decode(one.change, FileChange).digest for one in touches if one.path in paths}
        pushed = {
            one.path: joined.keyed.blob(one.new.blob) if one.new else "" for one in under(own_entries(reader), paths)
        }
        if reported == pushed and len(pushed) == len(paths):
            return reader
    return None


def _excerpt(
    file: ShownFile,
    mine: ShownFile | None,
    named: list[tuple[int, int]],
    marked: Marked | None,
    options: _Options,
) -> tuple[list[str], str]:
    """The lines to show, and a note."""
    if file.left_out:
        return [], _LEFT_OUT[file.left_out]
    if marked and marked.text and (lines := conflicts_in(marked.text)):
        return lines, ""
    notes = [CAUSES[marked.cause] if marked.cause else "Git merges it with no conflict."] if marked else []
    ours = Texts(mine.before or b"", mine.after or b"") if mine and not mine.left_out else None
    excerpt = where_they_meet(Texts(file.before or b"", file.after or b""), ours, named, options.whole)
    if excerpt.elsewhere:
        notes.append(f"{counted(excerpt.elsewhere, 'more change')} elsewhere in it: --all shows every one.")
    old = "/dev/null" if file.before is None else f"a/{file.old_path}"
    new = "/dev/null" if file.after is None else f"b/{file.path}"
    return [f"--- {old}", f"+++ {new}", *excerpt.lines], " ".join(notes)
