"""The answer to `who_is_working`. This machine's worktrees are read now, and the pod's work is as last known."""

from datetime import UTC, datetime
from pathlib import Path

from connectors.git.keyed_hashes import as_text
from connectors.mcp.results import MAX_LISTED, Conflict, Uncompared, Work, Working, Workspace
from connectors.nearby.wording import age, main_age
from podmate.laptop.mcp.checkout import Viewpoint
from podmate.laptop.nearby.teammates import Teammates
from podmate.laptop.nearby.worktrees import left_out_of, read_beside, with_verdict
from schemas.domain.work import parents
from schemas.http.neighbours import Place
from schemas.http.presence import SILENT_AFTER
from schemas.text import counted

PATIENCE_SECONDS = 10


def working(view: Viewpoint) -> Working:
    def concerns(path: str) -> bool:
        return not view.paths.isdisjoint((".", path, *parents(path)))

    root = str(view.location.root)
    neighbours, read, clashes, gaps = read_beside(root, [*map(str, view.others)], concerns, pushed=True)
    related = {key: one.work for key, one in read.items() if one.work.checkout.root == read[root].work.checkout.root}
    unsure = {key for key, work in related.items() if left_out_of(work.checkout)}
    if view.rivals:
        # What is no news from here may be a conflict from where the caller really is.
        unsure |= {key for key, work in related.items() if work.changes.files}
    places = {
        key: Workspace.of(None, as_text(Path(key).name), one.work.checkout.branch, None)
        for key, one in read.items()
        if key != root
    }
    pod = Teammates(view.joined, view.location, PATIENCE_SECONDS) if view.joined else None
    silent = list[str]()
    old = set[str]()
    if pod:
        theirs = pod.clashes(concerns)
        verdicts = {clash[:2]: clash for clash in theirs if not (clash.quiet or clash.breaks)}
        for one in pod.work(concerns):
            verdict = verdicts.get((one.path, one.workspace)) or verdicts.get((one.old_path or "", one.workspace))
            neighbours.append(with_verdict(one, verdict))
        reported = {place.branch for place in pod.near.values()}
        neighbours = [one for one in neighbours if not (one.pushed and one.branch in reported)]
        known = {clash.key for clash in clashes}
        clashes += [clash for clash in theirs if clash.key not in known]
        gaps += pod.gaps()
        places |= {key: _workspace(place) for key, place in pod.places.items()}
        unsure |= {key for key, place in pod.near.items() if place.notes or pod.found.behind}
        reporting = {pod.member, *(place.member for place in pod.places.values())}
        silent = [member for member in pod.found.members if member not in reporting]
        since = datetime.now(UTC) - SILENT_AFTER
        old = {key for key, place in pod.places.items() if pod.trouble or place.reported_at < since}
    busy = {one.workspace for one in neighbours}
    neighbours.sort(key=lambda one: (-one.gravity, one.path))
    idle = [key for key in places if key not in busy and key not in unsure]
    with_main = [clash for clash in clashes if not clash.workspace]
    sentences = [
        f"Unmerged work in these paths: {counted(len(busy), 'other checkout')}." if busy else "No work was found.",
        "The main branch has changed them too: see `main_conflicts`." * bool(with_main),
        view.caveat,
        "That worktree has work of its own in them." * bool(view.rivals and root in unsure),
        "Some work could not be compared, so that is no all-clear: see `not_compared`." * bool(gaps),
        *_about_the_pod(pod, len(silent), len(old)),
    ]
    return Working(
        message=" ".join(filter(None, sentences)),
        checkout=as_text(root),
        source="pod" if pod and not pod.trouble else "local",
        work=[*map(Work.by, neighbours[:MAX_LISTED])],
        omitted=len(neighbours[MAX_LISTED:]),
        clear=[places[key] for key in idle if key not in old][:MAX_LISTED],
        out_of_date=[places[key] for key in idle if key in old][:MAX_LISTED],
        not_reporting=silent[:MAX_LISTED],
        main_conflicts=[*map(Conflict.of, with_main[:MAX_LISTED])],
        not_compared=[*map(Uncompared.of, gaps[:MAX_LISTED])],
    )


def _workspace(place: Place) -> Workspace:
    fetched_at = place.fetched_at.timestamp() if place.fetched_at else None
    return Workspace.of(place.member, place.checkout, place.branch, place.reported_at.timestamp(), fetched_at)


def _about_the_pod(pod: Teammates | None, silent: int, old: int) -> list[str]:
    if pod and pod.trouble and pod.known_at:
        return [f"The server is away, so teammates' work is as it was {age(pod.known_at)}."]
    if pod is None or pod.trouble:
        cause = pod.trouble if pod else "This repository has not joined a pod."
        return [f"Only this machine's worktrees and the pushed branches were seen, and no one's unpushed work. {cause}"]
    fetched_at = pod.checkout.fetched_at
    return [
        f"Nothing is known of {counted(silent, 'member')} in this repository." * bool(silent),
        f"{counted(old, 'workspace')} stopped reporting, and may have newer work." * bool(old),
        f"This worktree's main branch was {main_age(fetched_at.timestamp())}." if fetched_at else "",
    ]
