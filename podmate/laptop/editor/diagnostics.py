"""A mark as the protocol's diagnostic. Its `data` has the facts, for an editor that draws more than the message."""

from lsprotocol.types import Diagnostic, DiagnosticSeverity, Position, Range
from pygls.workspace import PositionCodec

from podmate.laptop.editor import wording
from podmate.laptop.editor.cards import FileCard
from podmate.laptop.editor.marks import Level, Mark

_SEVERITIES: dict[Level, DiagnosticSeverity] = {
    "nearby": DiagnosticSeverity.Hint,
    "duplicate": DiagnosticSeverity.Information,
    "unknown": DiagnosticSeverity.Warning,
    "function": DiagnosticSeverity.Warning,
    "conflict": DiagnosticSeverity.Error,
    "breaks": DiagnosticSeverity.Error,
}


def diagnostic(mark: Mark, card: FileCard | None, lines: list[str], codec: PositionCodec) -> Diagnostic:
    one = mark.who
    first, last = (min(line, len(lines)) - 1 for line in mark[:2])
    data = {
        "party": "main" if not one.workspace else "pushed" if one.pushed else "teammate" if one.member else "worktree",
        "member": one.member,
        "checkout": one.checkout,
        "branch": one.branch,
        "at": mark.at,
        "card": card and {"id": card.id, "answered": card.is_answered, "plan": card.plan},
    }
    return Diagnostic(
        Range(Position(first, 0), Position(last, codec.client_num_units(lines[last].removesuffix("\r")))),
        wording.message(mark),
        _SEVERITIES[mark.level],
        code=mark.level,
        source="podmate",
        data=data,
    )
