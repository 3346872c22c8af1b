"""`podmate/changes`: what `podmate diff` shows, as whole texts for an editor that draws its own diffs."""

from pathlib import Path

from podmate.laptop.diffs.changes import changes
from podmate.laptop.editor.actions import given_in
from podmate.laptop.editor.wording import plain
from podmate.laptop.here import here
from schemas.errors import PodmateError


def their_texts(root: str, path: str, subject: dict[str, object]) -> dict[str, object]:
    """This may wait for a teammate's machine. Without a `card`, a `checkout` picks one side of those in the file."""
    given = given_in(subject, ("card", "checkout"))
    folder = Path(root)
    try:
        shown, problems = changes(here(folder), folder, folder, given.get("card", f"./{path}"), False, whole=True)
    except (PodmateError, OSError) as error:
        shown, problems = [], [str(error)]
    if "card" not in given and (chosen := [one for one in shown if one.checkout == given.get("checkout")]):
        shown, problems = chosen, []
    problems += (f"{one.path}: {one.note}" for one in shown if one.file.left_out)
    if not (shown or problems):
        problems = [f"No one else has changed {path}, in the work that is known here."]
    files = [
        {"who": plain(one.who), "path": one.path, "before": _text(one.file.before), "after": _text(one.file.after)}
        for one in shown
        if not one.file.left_out
    ]
    return {"files": files, "problems": [*map(plain, problems)]}


def _text(data: bytes | None) -> str:
    try:
        return (data or b"").decode("utf-8-sig")
    except UnicodeDecodeError:
        return (data or b"").decode("latin-1")
