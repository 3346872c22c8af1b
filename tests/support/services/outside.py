"""Loopback servers that answer as Slack, a webhook's receiver and GitHub are documented to.

https://docs.slack.dev/reference/block-kit/composition-objects/text-object
https://docs.slack.dev/reference/methods/chat.postMessage
https://github.com/standard-webhooks/standard-webhooks/blob/main/spec/standard-webhooks.md
https://docs.github.com/rest/pulls/pulls
https://docs.github.com/rest/using-the-rest-api/troubleshooting-the-rest-api
"""

import json
import re
import time
from base64 import b64encode
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Event, Thread
from typing import NamedTuple
from urllib.parse import parse_qsl, unquote, urlencode, urlsplit

from standardwebhooks import Webhook, WebhookVerificationError

KEY = "whsec_" + b64encode(b"a signing key of 32 bytes, exact").decode()
TOKEN = "a-token-for-the-tests"
CHANNEL = "C0123456789"
SECRET_PATH = "/services/T0/B0/a-secret-path"

NORMAL, LOST, HELD = "normal", "done, but the answer is lost", "answered once `go` is set"


class Asked(NamedTuple):
    method: str
    path: str
    headers: dict
    body: bytes
    at: float


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        server, body = self.server, self.rfile.read(int(self.headers.get("Content-Length", 0)))
        headers = {name.lower(): value for name, value in self.headers.items()}
        server.asked.append(asked := Asked(self.command, self.path, headers, body, time.time()))
        script = server.script if self.command == "POST" else server.read_script
        step = script.pop(0) if script else NORMAL
        if step == HELD:
            server.go.wait()
        answer = server.answer(asked) if isinstance(step, str) else step
        if step != LOST:
            with suppress(ConnectionError):
                self._send(*answer)

    do_GET = do_POST

    def _send(self, status, body=b"", headers=None):
        body = body if isinstance(body, bytes) else json.dumps(body).encode()
        self.send_response(status)
        for name, value in {"Content-Length": len(body), **(headers or {})}.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *arguments):
        pass


class _Service(ThreadingHTTPServer):
    """POSTs take their answers from `script`, and GETs from `read_script`, until those run out."""

    def __init__(self, port=0):
        super().__init__(("127.0.0.1", port), _Handler)
        self.asked, self.taken, self.script, self.read_script, self.go = [], [], [], [], Event()
        self.origin = f"http://127.0.0.1:{self.server_port}"
        self.url = self.origin + SECRET_PATH
        Thread(target=self.serve_forever, args=[0.01], daemon=True).start()

    def close(self):
        self.go.set()
        self.shutdown()
        self.server_close()


class Slack(_Service):
    def answer(self, asked):
        if asked.path != SECRET_PATH:
            return 404, b"no_service"
        message = json.loads(asked.body)
        is_valid = len(message["blocks"]) <= 50 and all(1 <= len(one["text"]) <= 3000 for one in text_objects(message))
        if not is_valid or asked.headers["content-type"] != "application/json":
            return 400, b"invalid_payload"
        self.taken.append(message)
        return 200, b"ok"


class SlackApi(Slack):
    """`chat.postMessage`, for an app that is in one channel."""

    def answer(self, asked):
        message = json.loads(asked.body)
        if asked.path != "/api/chat.postMessage":
            return 200, {"ok": False, "error": "unknown_method"}
        if asked.headers.get("authorization") != f"Bearer {TOKEN}":
            return 200, {"ok": False, "error": "invalid_auth"}
        if message.get("channel") != CHANNEL:
            return 200, {"ok": False, "error": "channel_not_found"}
        if super().answer(asked._replace(path=SECRET_PATH))[0] != 200:
            return 200, {"ok": False, "error": "invalid_blocks"}
        return 200, {"ok": True, "channel": CHANNEL, "ts": f"1700000000.{len(self.taken):06}", "message": message}


def text_objects(message):
    return [one for block in message["blocks"] for one in block.get("elements") or [block["text"]]]


class Receiver(_Service):
    """Checks signatures with the specification's own library."""

    def answer(self, asked):
        try:
            self.taken.append(Webhook(KEY).verify(asked.body, asked.headers))
        except WebhookVerificationError:
            return 401, b""
        return 204, b""

    @property
    def ids(self):
        return [message["data"]["id"] for message in self.taken if message["type"] == "intervention.raised"]


def invalid(message):
    return 422, {"message": "Validation Failed", "errors": [{"code": "custom", "message": message}]}


class GitHub(_Service):
    """One repository, acme/shop. `branches()` gives the tip of each."""

    def __init__(self):
        super().__init__()
        self.url, self.pulls, self.comments = f"{self.origin}/api/v3", [], []
        self.branches = lambda: {"main": "0", "alice": "1", "bob": "2"}

    def add_pull(self, head, base, state="open", **fields):
        number, repo = len(self.pulls) + 1, {"full_name": "acme/shop", "default_branch": "main"}
        ends = {"head": {"ref": head, "repo": repo}, "base": {"ref": base, "repo": repo}}
        link = {"number": number, "html_url": f"https://github.example/acme/shop/pull/{number}"}
        self.pulls.append({"state": state, "body": None} | fields | link | ends)
        return self.pulls[-1]

    def add_comment(self, number, body):
        link = f"{self.pulls[number - 1]['html_url']}#issuecomment-{len(self.comments)}"
        self.comments.append({"on": number, "body": body, "html_url": link})
        return self.comments[-1]

    def answer(self, asked):
        if asked.headers.get("authorization") != f"Bearer {TOKEN}":
            return 401, {"message": "Bad credentials"}
        if asked.headers.get("x-github-api-version") != "2022-11-28" or not asked.headers.get("user-agent"):
            return 400, {"message": "Bad Request"}
        url = urlsplit(asked.path)
        found = re.fullmatch("/api/v3/(?:repos/acme/shop|repositories/7)(.*)", url.path)
        query = dict(parse_qsl(url.query))
        match asked.method, found and found[1].split("/")[1:]:
            case "GET", []:
                return 200, {"full_name": "acme/shop", "default_branch": "main"}
            case "GET", ["branches", name] if unquote(name) in self.branches():
                return 200, {"name": unquote(name), "commit": {"sha": self.branches()[unquote(name)]}}
            case "GET", ["pulls"]:
                return self._page(found[1], query, [pull for pull in self.pulls[::-1] if _matches(pull, query)])
            case "POST", ["pulls"]:
                return self._create(json.loads(asked.body))
            case "GET", ["issues", number, "comments"]:
                return self._page(found[1], query, [one for one in self.comments if one["on"] == int(number)])
            case "POST", ["issues", number, "comments"]:
                return 201, self.add_comment(int(number), json.loads(asked.body)["body"])
        return 404, {"message": "Not Found"}

    def _create(self, wanted):
        head, base, tips = wanted["head"], wanted["base"], self.branches()
        if any(_matches(pull, {"head": f"acme:{head}", "base": base}) for pull in self.pulls):
            return invalid(f"A pull request already exists for acme:{head}.")
        if tips[head] in (tips[base], tips["main"]):
            return invalid(f"No commits between {base} and {head}")
        return 201, self.add_pull(**wanted)

    def _page(self, path, query, items):
        size, page = min(int(query.get("per_page", 30)), 100), int(query.get("page", 1))
        following = f'<{self.url}/repositories/7{path}?{urlencode(query | {"page": page + 1})}>; rel="next"'
        return 200, items[(page - 1) * size : page * size], {"Link": following} if page * size < len(items) else {}


def _matches(pull, query):
    ends = f"acme:{pull['head']['ref']}", pull["base"]["ref"]
    return query.get("state", "open") in ("all", pull["state"]) and ends == (query["head"], query["base"])
