"""How `podmate status` reads."""

from datetime import UTC, datetime

from connectors.gateway.unanswered import plans_of, waiting_for_me
from connectors.nearby.wording import spans
from podmate.terminal import ago, print_card, print_table, say
from schemas.domain.alike import why_alike
from schemas.domain.collisions import HELD_WORDS, Side, as_cards, ways_to_end
from schemas.domain.kinds import KINDS, SEEN_IN_GIT
from schemas.domain.screens import Observation
from schemas.http.status import CollisionStatus, PodStatus, ScreenStatus, WorkspaceStatus
from schemas.text import counted, fetched, listed

FILES_SHOWN = 8
SPANS_SHOWN = 4
UPDATES_SHOWN = 5
FRESH_SECONDS = 3_600
CLEARED = "cleared"


def print_status(status: PodStatus) -> None:
    say(f"{status.pod}{' (a replay)' if status.replay else ''}, as {status.member}", bold=True)
    for member in status.members:
        workspaces = [workspace for workspace in status.workspaces if workspace.member == member]
        for workspace in workspaces:
            _print_workspace(workspace, status)
        for screen in status.screens:
            if screen.member == member:
                say(f"{member}: {_on_screen(screen)}")
        for task in status.tasks:
            if task.member == member:
                say(f"{member}: task {task.id}, {task.status.replace('_', ' ')}: {task.text.title}")
        unseen_as = {one.why for one in status.unseen if one.member == member}
        if not workspaces and (unseen_as or status.replay or member == status.member):
            paused = "paused" in unseen_as
            start = ". Start with: podmate " + ("resume" if paused else "watch")
            say(f"{member}: {'paused' if paused else 'not reporting'}{start if member == status.member else ''}")
    say()
    _print_collisions(status)
    if status.unseen:
        say("But a collision could go unseen:", bold=True)
        for unseen in status.unseen:
            say(f"  {unseen.in_words(datetime.now(UTC))}", colour="yellow")
    _print_plans(status)
    # Teammates' cards are in the table above. A replay is there to be looked at whole.
    if cards := status.interventions if status.replay else waiting_for_me(status):
        say()
    for first, *parts in as_cards(cards, status.member):
        print_card(first, status.member in first.engineers, parts)


def _print_plans(status: PodStatus) -> None:
    """An unanswered card shows its own."""
    cards = as_cards(status.answered, status.member)
    plans = [(part.id, part.path, plan) for parts in cards for plan, part in plans_of(parts).items()]
    updates = [(one.id, ago(one.at), one.in_words) for one in status.updates if one.is_news_to(status.member)]
    for title, rows in (("Plans", plans), ("Updates", updates[-UPDATES_SHOWN:])):
        if rows:
            say(title, bold=True)
            print_table(rows, "  ")


def _print_collisions(status: PodStatus) -> None:
    doubt = status.uncompared.in_words
    if any(one.cause != "unknown" and one.status == "open" for one in status.collisions):
        say(f"Collisions ({doubt})" if doubt else "Collisions", bold=True)
    elif doubt:
        say(f"No collisions found, but {doubt}.", bold=True, colour="yellow")
    else:
        say("Collisions" if status.collisions else "No collisions in the work reported.", bold=True)
    collisions = sorted(status.collisions, key=lambda one: one.status == "settling")
    rows = [_row(collision, status) for collision in collisions]
    # What came and went several times is still settling once for each.
    cleared = dict.fromkeys(row for row in rows if row[0] == CLEARED)
    print_table([*(row for row in rows if row not in cleared), *cleared], "  ")
    ways: dict[str, list[str]] = {}
    for collision in collisions:
        for way in ways_to_end(collision.sides, collision.driver) if collision.status == "open" else ():
            ways.setdefault(way, []).append(collision.path)
    for way, paths in ways.items():
        say(f"  {listed([*dict.fromkeys(paths)])}: {way}")


def _row(collision: CollisionStatus, status: PodStatus) -> tuple[str, ...]:
    names = list(collision.engineers)
    if collision.kind in SEEN_IN_GIT and collision.sides:
        names = [_whose(side, collision, status) for side in collision.sides]
    elif KINDS[collision.kind].seen_in == "tasks" and collision.sides:
        names = [f"{side.member} (task {side.workspace.partition(':')[2]})" for side in collision.sides]
    why = "could not be compared" if collision.cause == "unknown" else collision.cause.replace("_", " ")
    if collision.alike and KINDS[collision.kind].is_duplicate:
        why = why_alike(collision.alike, collision.target).removesuffix(".")
    if collision.landed and KINDS[collision.kind].breaks:
        why += f", which is on main now: {names[-1]} has to adapt"
    elif collision.landed:
        is_local = collision.target and "/" not in collision.target
        why = f"this is on main now: {'rebase' if is_local else 'fetch and rebase'} ({names[-1]})"
    why += f", but {HELD_WORDS[collision.held]}" if collision.held else ""
    who = " and ".join((*names, *["main"] * KINDS[collision.kind].is_private))
    several = len({one.repo for one in status.collisions if one.repo}) > 1
    path = f"{collision.repo}: {collision.path}" if several and collision.repo else collision.path
    if collision.status == "settling":
        return CLEARED, path, who, f"{_no_longer(collision)}, and will close if it stays so"
    return collision.severity, path, who, why


def _no_longer(collision: CollisionStatus) -> str:
    """The same change is about the whole of two pieces of work, and only one of them need have the row's file."""
    if KINDS[collision.kind].is_duplicate:
        return "their work no longer looks like the same change"
    was = "not compared" if collision.cause == "unknown" else collision.cause.replace("_", " ")
    return f"no longer collides (was: {was})"


def _whose(side: Side, collision: CollisionStatus, status: PodStatus) -> str:
    """A member with several checkouts is named with the folder, then the branch, then the id: as far as it takes."""
    if side.pushed_at:
        return f"{side.checkout} ({side.member}, {ago(side.pushed_at)})"
    places = {
        one.workspace: (one.checkout, one.branch)
        for one in status.workspaces
        if (one.member, one.repo) == (side.member, collision.repo)
    }
    places |= {one.workspace: (one.checkout, one.branch) for one in collision.sides if one.member == side.member}
    if len(places) == 1:
        return side.member
    branches = [branch for folder, branch in places.values() if folder == side.checkout]
    on_branch = f" on {side.branch}" if len(branches) > 1 and side.branch else ""
    which = f", {side.workspace.rpartition('/')[2][:6]}" if branches.count(side.branch) > 1 else ""
    return f"{side.member} ({side.checkout}{on_branch}{which})"


def in_a_phrase(seen: Observation) -> str:
    if seen.mode == "editing":
        return (
            f"editing {seen.file or 'a file'}{f' in {seen.symbol}' if seen.symbol else ''}{', unsaved' * seen.unsaved}"
        )
    if seen.mode == "research":
        return f"researching {seen.topic or 'something'}{f' ({seen.source})' if seen.source else ''}"
    return "nothing that is shared"


def _on_screen(screen: ScreenStatus) -> str:
    return f"{'on screen,' if screen.origin == 'screen' else 'an agent is'} {in_a_phrase(screen.observation)}"


def _print_workspace(workspace: WorkspaceStatus, status: PodStatus) -> None:
    where = workspace.repo if workspace.checkout == workspace.repo else f"{workspace.repo} ({workspace.checkout})"
    doing = f", in a {workspace.operation}" if workspace.operation else ""
    branch = workspace.branch or "a detached HEAD"
    files = counted(len(workspace.files), "changed file")
    say(f"{workspace.member}: {where} on {branch}{doing}, {files}, reported {ago(workspace.reported_at)}")
    contested = {one.path for one in status.collisions if workspace.member in one.engineers}
    shown = sorted(workspace.files, key=lambda file: file.path not in contested)[:FILES_SHOWN]
    print_table(
        [(file.status, file.path, spans(file.lines, SPANS_SHOWN) if file.lines else "") for file in shown], "  "
    )
    if len(workspace.files) > FILES_SHOWN:
        say(f"  and {len(workspace.files) - FILES_SHOWN:,} more")
    if workspace.target and workspace.fetched_at:
        age = (datetime.now(UTC) - workspace.fetched_at).total_seconds()
        if workspace.member == status.member or age >= FRESH_SECONDS:
            say(f"  {workspace.target} {fetched(age)}")
    for parked in workspace.parked:
        what = f"a stash on {parked.branch or 'a detached HEAD'}" if parked.how == "stash" else parked.branch
        say(f"  parked: {what}, {counted(parked.file_count, 'changed file')}")
    for note in workspace.notes:
        say(f"  {note}", colour="yellow")
