"""An editor's side of `podmate lsp`: pytest-lsp's client, which also checks the server against the protocol."""

import asyncio
import os
import time
from contextlib import asynccontextmanager

from lsprotocol import types
from pytest_lsp import ClientServerConfig, client_capabilities

from podmate.settings import SELF


async def until(look, seen):
    deadline = time.monotonic() + 40
    while not look():
        assert time.monotonic() < deadline, seen()
        await asyncio.sleep(0.005)


def as_folders(*paths):
    return [types.WorkspaceFolder(path.as_uri(), path.name) for path in paths]


class Document:
    def __init__(self, client, file, text):
        self.client, self.uri, self.text, self.version = client, file.as_uri(), text, 1
        self.id = types.TextDocumentIdentifier(self.uri)
        client.text_document_did_open(types.DidOpenTextDocumentParams(types.TextDocumentItem(self.uri, "", 1, text)))

    def type(self, old, new):
        assert old in self.text
        self.text, self.version = self.text.replace(old, new, 1), self.version + 1
        changes = [types.TextDocumentContentChangeWholeDocument(self.text)]
        versioned = types.VersionedTextDocumentIdentifier(self.version, self.uri)
        self.client.text_document_did_change(types.DidChangeTextDocumentParams(versioned, changes))

    @property
    def diagnostics(self):
        return self.client.diagnostics.get(self.uri, ())

    @property
    def marks(self):
        return [(one.range.start.line + 1, one.range.end.line + 1, one.code) for one in self.diagnostics]

    async def until(self, look):
        await until(look, lambda: (self.diagnostics, self.client.log_messages))

    async def shows(self, *marks):
        await self.until(lambda: self.marks == [*marks])

    async def has_card(self, answered=False):
        await self.until(lambda: any((one.data["card"] or {}).get("answered") is answered for one in self.diagnostics))

    async def hover(self, line):
        found = await self.client.text_document_hover_async(types.HoverParams(self.id, types.Position(line - 1, 0)))
        return found and found.contents.value

    async def actions(self, line):
        at = types.Position(line - 1, 0)
        asked = types.CodeActionParams(self.id, types.Range(at, at), types.CodeActionContext([]))
        found = await self.client.text_document_code_action_async(asked)
        return {one.command.title: one.command for one in found}

    async def choose(self, line, start):
        (command,) = (one for title, one in (await self.actions(line)).items() if title.startswith(start))
        asked = types.ExecuteCommandParams(command.command, command.arguments)
        return await self.client.workspace_execute_command_async(asked)


class Editor:
    def __init__(self, client):
        self.client, self.documents = client, []
        self.files, self.cards = {}, []

    def hear(self, overview):
        self.files = {one.uri: (one.code, one.message) for one in overview.files}
        self.cards = [one.id for one in overview.cards]

    async def until(self, look):
        await until(look, lambda: (self.files, self.cards, self.client.log_messages))

    async def ask(self, method, params):
        return await self.client.protocol.send_request_async(f"podmate/{method}", params)

    async def press(self, card, title):
        (action,) = (one for one in card["actions"] if one["title"] == title)
        asked = types.ExecuteCommandParams(action["command"], action["arguments"])
        return await self.client.workspace_execute_command_async(asked)

    def close_all(self):
        while self.documents:
            self.client.text_document_did_close(types.DidCloseTextDocumentParams(self.documents.pop().id))

    def open(self, repo, path="app.py", encoding="utf-8-sig"):
        file = repo.root / path
        self.documents.append(Document(self.client, file, file.read_bytes().decode(encoding)))
        return self.documents[-1]


@asynccontextmanager
async def editing(env=None, folders=()):
    """With folders, it asks for their overview, as the VS Code extension does."""
    client = await ClientServerConfig([*SELF, "lsp"], server_env=os.environ | (env or {})).start()
    # lsprotocol would read any code action that has a `command` as a bare command.
    converter = client.protocol._converter
    converter.register_structure_hook(
        types.Command | types.CodeAction, lambda found, _: converter.structure(found, types.CodeAction)
    )
    editor = Editor(client)
    client.feature("podmate/overview")(lambda params: editor.hear(params))
    params = types.InitializeParams(
        client_capabilities("visual-studio-code"),
        initialization_options={"overview": bool(folders)},
        workspace_folders=as_folders(*folders),
    )
    try:
        await client.initialize_session(params)
        yield editor
    finally:
        await client.shutdown_session()
        await client.stop()
