"""`podmate lsp`: the protocol's messages, on pygls.

The editor sends the whole text at each change. pygls would apply a partial change at the wrong line in a file that has
a form feed or a Unicode line separator, which Python takes for line ends and editors do not.
"""

import asyncio
import atexit
import signal
import sys
from functools import cached_property, partial
from importlib.metadata import version
from pathlib import Path
from tempfile import TemporaryDirectory, mkdtemp
from typing import Any

from lsprotocol import types
from pygls.exceptions import JsonRpcInvalidParams
from pygls.lsp.server import LanguageServer

from connectors.files.places import Worktree
from podmate.laptop.editor import wording
from podmate.laptop.editor.actions import COMMANDS, Outcome, actions_for, carry_out
from podmate.laptop.editor.buffers import Buffer, Buffers, file_of, worktree_of
from podmate.laptop.editor.diagnostics import diagnostic
from podmate.laptop.editor.marks import Mark
from podmate.laptop.editor.overview import Json, Overview
from podmate.laptop.editor.their_texts import their_texts
from schemas.errors import PodmateError


class Server(LanguageServer):
    def __init__(self) -> None:
        super().__init__("podmate", version("podmate"), text_document_sync_kind=types.TextDocumentSyncKind.Full)
        self.buffers = Buffers(self._publish, lambda: self.overview.update(), self._log)
        self.overview: Overview = Overview(self.buffers, partial(self.protocol.notify, "podmate/overview"))
        self.options = set[str]()

    @cached_property
    def scratch(self) -> TemporaryDirectory[str]:
        """Private, and deleted at exit."""
        return TemporaryDirectory(prefix="podmate-", ignore_cleanup_errors=True)

    def marks_at(self, uri: str, start: int, end: int) -> list[tuple[Buffer, Mark]]:
        buffer = self.buffers.by_uri.get(uri)
        return [(buffer, one) for one in buffer.marks if one.first <= end + 1 and start < one.last] if buffer else []

    def their_path(self, path: str, subject: dict[str, object]) -> str:
        """The chosen side may have the file under a name that ours has lost."""
        buffer = self.buffers.by_uri.get(str(subject.get("uri")))
        rivals = buffer.follower.rivals.get(path) if buffer else None
        chosen = (one.who for one in (rivals.parties if rivals else ()) if one.who.checkout == subject.get("checkout"))
        return next((one.path for one in chosen if path not in (one.path, one.old_path)), path)

    def show(self, command: str, path: str, outcome: Outcome) -> None:
        window = self.client_capabilities.window
        texts = {types.MessageType.Info: outcome.output, types.MessageType.Warning: outcome.problems}
        if command == "diff" and outcome.output and window and window.show_document and window.show_document.support:
            file = Path(mkdtemp(dir=self.scratch.name), f"{Path(path).name[:100]}.diff")
            file.write_text(texts.pop(types.MessageType.Info), "utf-8")
            self.window_show_document(types.ShowDocumentParams(file.as_uri(), take_focus=True))
        for kind, text in texts.items():
            if text:
                shown = "\n".join(map(wording.plain, text.rstrip().split("\n")))
                self.window_show_message(types.ShowMessageParams(kind, shown))

    def _publish(self, buffer: Buffer, text: str, version: int) -> None:
        lines = text.split("\n")
        codec = self.workspace.position_codec
        found = [diagnostic(one, buffer.follower.card_for(buffer.path, one), lines, codec) for one in buffer.marks]
        self.text_document_publish_diagnostics(types.PublishDiagnosticsParams(buffer.uri, found, version))

    def _log(self, trouble: str) -> None:
        self.window_log_message(types.LogMessageParams(types.MessageType.Warning, wording.plain(trouble)))


def initialize(ls: Server, params: types.InitializeParams) -> None:
    options = params.initialization_options
    ls.options = {name for name, value in options.items() if value is True} if isinstance(options, dict) else set()


def follow_folders(ls: Server, params: object) -> None:
    if "overview" in ls.options:
        ls.overview.follow(one.uri for one in ls.workspace.folders.values())


def claim_cards(ls: Server, params: object) -> list[Json]:
    return ls.overview.claim()


def did_open(ls: Server, params: types.DidOpenTextDocumentParams) -> None:
    ls.buffers.open(params.text_document.uri, params.text_document.text, params.text_document.version)


def did_change(ls: Server, params: types.DidChangeTextDocumentParams) -> None:
    document = params.text_document
    ls.buffers.change(document.uri, ls.workspace.get_text_document(document.uri).source, document.version)


def did_close(ls: Server, params: types.DidCloseTextDocumentParams) -> None:
    ls.buffers.close(params.text_document.uri)
    ls.text_document_publish_diagnostics(types.PublishDiagnosticsParams(params.text_document.uri, []))


def hover(ls: Server, params: types.HoverParams) -> types.Hover | None:
    able = ls.client_capabilities.text_document
    is_markdown = able and able.hover and types.MarkupKind.Markdown in (able.hover.content_format or ())
    quote = wording.code if is_markdown else wording.plain
    marks = ls.marks_at(params.text_document.uri, params.position.line, params.position.line)
    is_brief = "briefHover" in ls.options
    texts = dict.fromkeys(wording.hover(one, at.follower.card_for(at.path, one), quote, is_brief) for at, one in marks)
    kind = types.MarkupKind.Markdown if is_markdown else types.MarkupKind.PlainText
    return types.Hover(types.MarkupContent(kind, "\n\n".join(texts))) if texts else None


def code_actions(ls: Server, params: types.CodeActionParams) -> list[types.CodeAction]:
    uri = params.text_document.uri
    found = {}
    for buffer, mark in ls.marks_at(uri, params.range.start.line, params.range.end.line):
        card = buffer.follower.card_for(buffer.path, mark)
        for title, command, subject in actions_for(buffer.follower.tree.root, buffer.path, mark, card):
            run = types.Command(title, f"podmate.{command}", arguments=[{"uri": uri, **subject}])
            found[title] = types.CodeAction(f"Podmate: {title}", types.CodeActionKind.QuickFix, command=run)
    return [*found.values()]


async def changes(ls: Server, params: Any) -> dict[str, object]:
    """pygls makes a named tuple of the parameters of a method that it does not know."""
    subject = params._asdict() if hasattr(params, "_asdict") else {}
    tree, path = _place("podmate/changes", subject)
    return await asyncio.to_thread(their_texts, tree.root, ls.their_path(path, subject), subject)


def _place(method: str, subject: dict[str, object]) -> tuple[Worktree, str]:
    uri = str(subject.get("uri"))
    if found := (tree, ".") if (tree := worktree_of(uri)) else file_of(uri):
        return found
    raise JsonRpcInvalidParams(f"{method} takes one object, with the `uri` of a file or a folder in a repository.")


def _add_command(server: Server, command: str) -> None:
    @server.command(f"podmate.{command}")
    async def run(*arguments: Any) -> dict[str, object]:
        subject = arguments[0] if len(arguments) == 1 and isinstance(arguments[0], dict) else {}
        tree, path = _place(f"podmate.{command}", subject)
        try:
            outcome = await carry_out(tree.root, server.their_path(path, subject), command, subject)
        except PodmateError as error:
            raise JsonRpcInvalidParams(str(error)) from None
        if follower := server.buffers.followers.get(tree):
            follower.ask_again()
        if not subject.get("silent"):
            server.show(command, path, outcome)
        return outcome._asdict()


def _end(number: int, frame: object) -> None:
    """Deletes the temporary folders, which hold people's text. A plain exit would wait for the reader of stdin."""
    atexit._run_exitfuncs()
    signal.signal(number, signal.SIG_DFL)
    signal.raise_signal(number)


def serve() -> None:
    signal.signal(signal.SIGTERM, _end)
    if sys.platform != "win32":
        signal.signal(signal.SIGHUP, _end)
    # Or a keystroke would wait 5 ms for a reading thread each time that it needs the interpreter back.
    sys.setswitchinterval(0.0005)
    server = Server()
    server.feature(types.INITIALIZE)(initialize)
    server.feature(types.INITIALIZED)(follow_folders)
    server.feature(types.WORKSPACE_DID_CHANGE_WORKSPACE_FOLDERS)(follow_folders)
    server.feature("podmate/claimCards")(claim_cards)
    server.feature("podmate/changes")(changes)
    server.feature(types.TEXT_DOCUMENT_DID_OPEN)(did_open)
    server.feature(types.TEXT_DOCUMENT_DID_CHANGE)(did_change)
    server.feature(types.TEXT_DOCUMENT_DID_CLOSE)(did_close)
    server.feature(types.TEXT_DOCUMENT_HOVER)(hover)
    server.feature(types.TEXT_DOCUMENT_CODE_ACTION)(code_actions)
    for command in COMMANDS:
        _add_command(server, command)
    server.start_io()
