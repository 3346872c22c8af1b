"""Asks a running `podmate watch` to do a check, since it has the code loaded and much of the source parsed.

It starts only once it is asked, so it needs no file event to have arrived. Whatever goes wrong, the caller does the
check itself.
"""

import _socket
import marshal
import os
import sys
from typing import Any

from connectors.files.places import folder_for, worktree_around
from podmate.laptop.answers.kept import Answer, is_private
from podmate.laptop.answers.question import Question

SOCKET = "check.sock"
STARTED = b"."
START_SECONDS = 0.75
ANSWER_SECONDS = 5
MAX_ADDRESS_BYTES = 100


def answer_from_watch(question: Question) -> Answer | None:
    if (tree := worktree_around(question.folder)) is None:
        return None
    folder = folder_for(tree)
    try:
        if not is_private(os.lstat(os.path.join(folder, SOCKET))):
            return None
        channel = open_channel(folder, listens=False)
        try:
            channel.sendall(marshal.dumps((question.key, question.fields)))
            channel.shutdown(_socket.SHUT_WR)
            if channel.recv(1) != STARTED:
                return None
            channel.settimeout(ANSWER_SECONDS)
            answer: Answer = received(channel)
        finally:
            channel.close()
    except (OSError, EOFError, ValueError, TypeError):
        return None
    return answer


def open_channel(folder: str, listens: bool) -> _socket.socket:
    if sys.platform == "win32":
        raise OSError("Windows has no such sockets.")
    path = address = os.path.join(folder, SOCKET)
    handle = os.open(folder, os.O_RDONLY)
    if len(os.fsencode(path)) > MAX_ADDRESS_BYTES:
        # Only Linux has this way round.
        address = f"/proc/self/fd/{handle}/{SOCKET}"
    channel = _socket.socket(_socket.AF_UNIX)
    try:
        channel.settimeout(START_SECONDS)
        if listens:
            channel.bind(address)
            # No one can connect before it listens.
            os.chmod(path, 0o600)
            channel.listen()
        else:
            channel.connect(address)
    except OSError:
        channel.close()
        raise
    finally:
        os.close(handle)
    return channel


def received(channel: _socket.socket) -> Any:
    """All that comes until the other side has finished."""
    return marshal.loads(b"".join(iter(lambda: channel.recv(2**16), b"")))
