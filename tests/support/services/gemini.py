"""A loopback server that answers `models.generateContent` in the shapes that Google documents.

https://ai.google.dev/api/rest/v1/GenerationConfig
https://cloud.google.com/vertex-ai/generative-ai/docs/multimodal/process-blocked-responses
"""

import json
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Event, Thread

SILENCE, HANG_UP = "silence", "hang up"
BLOCKED_PROMPT = 200, {"promptFeedback": {"blockReason": "SAFETY"}}
BLOCKED_ANSWER = 200, {"candidates": [{"finishReason": "SAFETY", "index": 0}]}

_STATUSES = {400: "INVALID_ARGUMENT", 403: "PERMISSION_DENIED", 429: "RESOURCE_EXHAUSTED", 503: "UNAVAILABLE"}


def text(said, finish="STOP"):
    content = {"role": "model", "parts": [{"text": said}]}
    return 200, {"candidates": [{"content": content, "finishReason": finish, "index": 0}]}


def failure(code, message="The request failed."):
    return code, {"error": {"code": code, "message": message, "status": _STATUSES[code]}}


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        asked, answers = self.server.asked, self.server.answers
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        asked.append((self.path, self.headers["x-goog-api-key"], body))
        answer = answers[min(len(asked), len(answers)) - 1]
        if answer == SILENCE:
            self.server.closing.wait()
        elif answer != HANG_UP:
            self._send(*answer)

    def _send(self, code, body):
        with suppress(ConnectionError):
            self.send_response(code)
            self.send_header("Content-Type", "application/json; charset=UTF-8")
            self.end_headers()
            self.wfile.write(body if isinstance(body, bytes) else json.dumps(body).encode())

    def log_message(self, *arguments):
        pass


@contextmanager
def serving():
    """Gives its `answers` in turn, and then the last one again. `asked` holds each request's path, key and body."""
    with ThreadingHTTPServer(("127.0.0.1", 0), _Handler) as server:
        server.asked, server.answers, server.closing = [], [], Event()
        server.url = f"http://127.0.0.1:{server.server_port}"
        Thread(target=server.serve_forever, args=[0.01]).start()
        try:
            yield server
        finally:
            server.closing.set()
            server.shutdown()
