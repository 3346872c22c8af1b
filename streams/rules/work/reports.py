"""Turns whole reports into deltas, and decides how long a workspace's work stands.

Offline is not clear: silence changes nothing for seven days. The log holds no heartbeats, so a repeated report renews
the workspace's lease only every few hours, and the lease runs that much longer.
"""

from datetime import datetime, timedelta
from functools import partial

from msgspec.structs import replace

from schemas import events as e
from schemas.domain.collisions import Collision
from schemas.domain.kinds import KINDS, SEEN_IN_GIT
from schemas.domain.work import FileChange, Work
from schemas.signals import Reported
from streams.rules.detectors import table
from streams.rules.detectors.interface import Evidence
from streams.rules.episodes.lifecycle import reconcile, shelve
from streams.rules.follow_up import endings, heirs, sides, stops
from streams.rules.memory import verdicts
from streams.rules.prediction.reviews import Reviews
from streams.rules.prediction.workspace import Workspace
from streams.rules.state.decision import Decision, Undecidable
from streams.rules.state.local_main import landed_side
from streams.rules.state.pod import Episode, Pod
from streams.rules.work import landed_breaks, landings, merged_breaks, moved_branches
from streams.rules.work.inert_saves import is_inert
from streams.rules.work.reach import paths_of, reach_of, whole_reach
from streams.rules.work.short_saves import shortened

SILENT_FOR = timedelta(days=7)
RENEW_AFTER = timedelta(hours=6)


def take_report(decision: Decision, signal: Reported) -> None:
    pod = decision.pod
    report = signal.report
    if signal.member not in pod.members:
        raise Undecidable("the report is from someone who is not a member of this pod")
    # Scoped by member, so no one can report for a teammate's workspace.
    workspace = f"{signal.member}/{report.workspace}"
    lease = pod.leases.get(workspace)
    if signal.device in pod.revoked or signal.member in pod.paused or (lease and report.seq < lease.seq):
        return
    if lease and report.seq == lease.seq and not lease.expired:
        if workspace in pod.workspaces and (decision.at - lease.at >= RENEW_AFTER or lease.device != signal.device):
            decision.emit(e.WorkChanged(workspace, signal.member, report.seq, signal.device))
            # The work may have lain untouched for long enough by now.
            reconcile_workspace(decision, workspace)
    elif report.work is None:
        _withdraw(decision, workspace, signal.member, report.seq, "removed")
    else:
        # Logged even when nothing differs: the state may have changed and changed back, with that report still to come.
        event = _delta(pod, workspace, signal, report.work)
        saved = shortened(pod, event)
        if saved and is_inert(pod, event, saved, decision.at):
            decision.emit(saved)
        else:
            _change(decision, event, saved)


def revoke(decision: Decision, device: str) -> None:
    pod = decision.pod
    if device not in pod.revoked:
        decision.emit(e.DeviceRevoked(device))
    for workspace in list(pod.workspaces.values()):
        if pod.leases[workspace.id].device == device:
            _withdraw(decision, workspace.id, workspace.member, pod.leases[workspace.id].seq, "revoked")


def pause(decision: Decision, member: str) -> None:
    """The episodes wait, so that resuming tells no one of them again."""
    pod = decision.pod
    for workspace in [workspace for workspace in pod.workspaces.values() if workspace.member == member]:
        for episode in pod.episodes_of(workspace.id):
            if _involves(episode.collision, workspace.id) and not episode.gone:
                decision.emit(e.CollisionCleared(episode.id, suspended=True))
                shelve(decision, episode, True)
        _withdraw(decision, workspace.id, member, pod.leases[workspace.id].seq, "paused")


def silent(pod: Pod, now: datetime) -> list[str]:
    since = now - SILENT_FOR - RENEW_AFTER
    return [workspace for workspace in pod.workspaces if pod.leases[workspace].at <= since]


def expire_silent(decision: Decision) -> None:
    pod = decision.pod
    for workspace in silent(pod, decision.at):
        _withdraw(decision, workspace, pod.workspaces[workspace].member, pod.leases[workspace].seq, "expired")


def _withdraw(decision: Decision, workspace: str, member: str, seq: int, reason: e.Withdrawal) -> None:
    known = decision.pod.workspaces.get(workspace)
    cleared = tuple(file.path for file in known.work.changes.files) if known else ()
    _change(decision, e.WorkWithdrawn(workspace, member, seq, reason, cleared))


def _change(decision: Decision, event: e.WorkChanged | e.WorkWithdrawn, in_short: e.FileSaved | None = None) -> None:
    before = decision.pod.workspaces.get(event.workspace)
    start = len(decision.events)
    reach = reach_of(decision.pod, event, decision.at)
    paths = paths_of(decision.pod, event, reach, decision.at) if reach else None
    had_cards = [episode for episode in decision.pod.episodes_of(event.workspace) if episode.course.cards]
    decision.emit(in_short or event)
    if before:
        landed_breaks.follow(decision, before)
        merged_breaks.follow(decision, before)
        if decision.pod.judged:
            verdicts.forget_ended(decision, before)
    reconcile_workspace(decision, event.workspace, reach, paths)
    cleared = [
        decision.pod.episodes[one.episode] for one in decision.events[start:] if isinstance(one, e.CollisionCleared)
    ]
    if before and cleared:
        moved_branches.follow(decision, before, cleared)
        for heir in _heirs(decision.pod, before, cleared):
            reconcile_workspace(decision, heir)
        still_gone = [one for one in cleared if one.id in decision.pod.episodes and decision.pod.episodes[one.id].gone]
        landings.note_leaving(decision, before, still_gone)
    if len(decision.events) > start + 1 or reach is None or decision.pod.easing:
        if before:
            sides.note_moves(decision, before, had_cards)
        rejoined = heirs.rejoin(decision, start)
        if isinstance(event, e.WorkChanged) and event.stops:
            stops.take(decision, decision.pod.workspaces[event.workspace], before)
        endings.conclude_at_once(decision, start, rejoined)


def _heirs(pod: Pod, before: Workspace, cleared: list[Episode]) -> list[str]:
    """The member's other checkouts that have this one's commits, which may now be theirs alone to answer for."""
    if not any(episode.told for episode in cleared):
        return []
    commits = {commit for line in (before, *before.parked) for commit in line.work.checkout.commits}
    return [
        other.id
        for other in pod.workspaces.values()
        if other.member == before.member and other.id != before.id and commits & {*other.work.checkout.received}
    ]


def _involves(collision: Collision, workspace: str) -> bool:
    sides = collision.sides[-1:] if collision.landed else collision.sides
    return collision.kind in SEEN_IN_GIT and any(side.workspace == workspace for side in sides)


def reconcile_workspace(
    decision: Decision, workspace_id: str, reach: set[str] | None = None, paths: frozenset[str] | None = None
) -> None:
    """Its episodes with the main branch, and with the workspaces in `reach` at these `paths`, or with all."""

    def among(one: Collision) -> bool:
        if reach is None or one.landed or one.sides[0].workspace == one.sides[-1].workspace:
            return _involves(one, workspace_id)
        if paths and one.path not in paths and KINDS[one.kind].is_shared_file:
            return False
        return one.sides[0].workspace in reach or one.sides[-1].workspace in reach

    pod = decision.pod
    found = list[Collision]()
    if workspace := pod.workspaces.get(workspace_id):
        borrowed = Reviews(pod.workspaces.values())
        evidence = Evidence(borrowed, judged=partial(verdicts.verdict_on, pod))
        others = whole_reach(pod, workspace) if reach is None else reach
        for other in pod.workspaces.values() if others else ():
            if other.id in others and other is not workspace and other.concerns(workspace):
                met = table.between(other, workspace, evidence, paths)
                found += (one for one in met if not _has_landed(pod, one))
        found += (one for one in moved_branches.side_by_side(pod, workspace, evidence) if not _has_landed(pod, one))
        if not workspace.work.checkout.pushed:
            found += table.alone(workspace, evidence)
        landings.follow(decision, workspace, found, borrowed, among)
        found += [*landings.unfetched(pod, workspace, found, borrowed), *landed_breaks.unfetched(pod, workspace, found)]
    found += [*filter(among, merged_breaks.standing(pod, workspace_id, found))]
    reconcile(decision, found, among, workspace.member if workspace else None, workspace_id)


def _has_landed(pod: Pod, collision: Collision) -> bool:
    """Then the other side collides with the main branch instead."""
    is_local = not KINDS[collision.kind].is_duplicate and landed_side(pod, collision)
    return bool(is_local) or landings.is_on_main(pod, collision) or landed_breaks.is_on_main(pod, collision)


def _delta(pod: Pod, workspace: str, signal: Reported, work: Work) -> e.WorkChanged:
    known = pod.workspaces.get(workspace)
    old = known.work if known else Work(work.checkout)
    before = {file.path: file for file in old.changes.files}
    changed = []
    for file in work.changes.files:
        last = before.pop(file.path, None)
        if file != last and (kept := _as_last_parsed(file, last) if known else file) != last:
            changed.append(kept)
    flips = old.sketch.flips_to(work.sketch)
    return e.WorkChanged(
        workspace,
        signal.member,
        signal.report.seq,
        device=None if known and pod.leases[workspace].device == signal.device else signal.device,
        checkout=None if known and old.checkout == work.checkout else work.checkout,
        changed=tuple(changed),
        cleared=tuple(sorted(before)),
        moved_dirs=None if old.changes.moved_dirs == work.changes.moved_dirs else work.changes.moved_dirs,
        main=None if old.main == work.main else work.main,
        parked=None if old.parked == work.parked else work.parked,
        landed=None if old.landed == work.landed else work.landed,
        carried=None if old.carried == work.carried else work.carried,
        stops=None if old.stops == work.stops else work.stops,
        finished=None if old.finished == work.finished else work.finished,
        sketch=work.sketch if flips is None else None,
        flips=flips or "",
        unpushed=None if old.unpushed == work.unpushed else work.unpushed,
    )


def _as_last_parsed(file: FileChange, before: FileChange | None) -> FileChange:
    """A half-typed file neither raises a card nor clears one, and nor do the files that rely on it."""
    if file.names and (file.names.unparsed or (file.names.doubtful and before and file.digest == before.digest)):
        return replace(file, names=before and before.names)
    return file
