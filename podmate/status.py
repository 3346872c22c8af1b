"""How `podmate status` reads."""

from podmate.terminal import ago, print_card, print_table, say
from schemas.api import PodStatus, ScreenStatus, WorkspaceStatus
from schemas.screens import Observation
from schemas.text import counted
from schemas.work import in_words

FILES_SHOWN = 8


def print_status(status: PodStatus) -> None:
    say(f"{status.pod}{' (a replay)' if status.replay else ''}, as {status.member}", bold=True)
    for member in status.members:
        workspaces = [workspace for workspace in status.workspaces if workspace.member == member]
        for workspace in workspaces:
            _print_workspace(workspace)
        for screen in status.screens:
            if screen.member == member:
                say(f"{member}: {_on_screen(screen)}")
        for task in status.tasks:
            if task.member == member:
                say(f"{member}: task {task.id}, {task.status.replace('_', ' ')}: {task.text.title}")
        if not workspaces:
            say(f"{member}: not reporting" + (". Start with: podmate watch" if member == status.member else ""))
    say()
    say("Collisions" if status.collisions else "No collisions in the work reported.", bold=True)
    rows = [
        (
            collision.severity,
            collision.path,
            " and ".join((*collision.engineers, *["main"] * (collision.kind == "main"))),
            "cleared, settling" if collision.status == "settling" else collision.cause.replace("_", " "),
        )
        for collision in status.collisions
    ]
    print_table(rows, "  ")
    if status.interventions:
        say()
    for intervention in status.interventions:
        print_card(intervention, answerable=status.member in intervention.engineers)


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


def _print_workspace(workspace: WorkspaceStatus) -> None:
    where = workspace.repo if workspace.checkout == workspace.repo else f"{workspace.repo} ({workspace.checkout})"
    doing = f", in a {workspace.operation}" if workspace.operation else ""
    branch, files = workspace.branch or "a detached HEAD", counted(len(workspace.files), "changed file")
    say(f"{workspace.member}: {where} on {branch}{doing}, {files}, reported {ago(workspace.reported_at)}")
    rows = [
        (file.status, file.path, in_words(file.lines) if file.lines else "") for file in workspace.files[:FILES_SHOWN]
    ]
    print_table(rows, "  ")
    if len(workspace.files) > FILES_SHOWN:
        say(f"  and {len(workspace.files) - FILES_SHOWN:,} more")
    for note in workspace.notes:
        say(f"  {note}", colour="yellow")
