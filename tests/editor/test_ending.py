"""What is left when an editor ends the server with a signal."""

import json
import os
import signal
import subprocess
import sys

import pytest

from podmate.settings import SELF


@pytest.mark.skipif(sys.platform == "win32", reason="Windows ends a process without telling it.")
def test_an_opened_diff_is_deleted(trees, tmp_path):
    (scratch := tmp_path / "scratch").mkdir()
    messages = (
        ("initialize", {"capabilities": {"window": {"showDocument": {"support": True}}}}),
        (
            "workspace/executeCommand",
            {"command": "podmate.diff", "arguments": [{"uri": (trees[0].root / "app.py").as_uri()}]},
        ),
    )
    env = os.environ | {"TMPDIR": str(scratch)}
    with subprocess.Popen([*SELF, "lsp"], stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=env) as server:
        for number, (method, params) in enumerate(messages):
            body = json.dumps({"jsonrpc": "2.0", "id": number, "method": method, "params": params}).encode()
            server.stdin.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
        server.stdin.flush()
        assert any(b"window/show" in line for line in server.stdout)
        assert [*scratch.glob("*/*/app.py.diff")]
        server.terminate()
        assert server.wait(30) == -signal.SIGTERM
    assert not [*scratch.iterdir()]
