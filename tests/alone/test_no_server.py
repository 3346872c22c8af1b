"""A repository that has joined no pod has cards, tasks, mutes and lessons."""

import signal
import threading
from concurrent.futures import ThreadPoolExecutor
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from podmate.settings import SELF
from tests.agents.calling import edit, mcp_agent
from tests.support.commands import Background, json_lines, podmate, refusal, wait_for


@pytest.fixture
def run(me):
    return lambda *words, **options: podmate(*words, cwd=me.root, **options).stdout


@pytest.fixture
def watch(me, tmp_path):
    started = []

    def start(*options, env=None):
        started.append(
            one := Background(tmp_path, *SELF, "watch", "--no-notify", *options, "--json", cwd=me.root, env=env)
        )
        wait_for(lambda: "Watching" in one.err or one.process.poll() is not None)
        assert one.process.poll() is None, one.err
        return one

    yield start
    for one in started:
        one.stop()


def status(run):
    return json_lines(run("status", "--json"))[0]


def test_a_save_raises_one_card_that_outlives_kill_9_and_its_answer_teaches(me, run, watch):
    other = me.worktree("other").line(10, "other")
    watching = watch()
    me.line(10, "mine")
    (card,) = wait_for(watching.lines)
    assert (card["path"], card["conflict"]) == ("app.txt", True)
    assert "already running" in refusal("watch", cwd=me.root)
    watching.stop(signal.SIGKILL)

    watching = watch()
    assert [one["id"] for one in status(run)["interventions"]] == [card["id"]]
    run("dismiss")
    assert status(run)["interventions"] == []
    (lesson,) = json_lines(run("lessons", "--json"))
    assert (lesson["kind"], lesson["subject"]["path"]) == ("quiet", "app.txt")
    me.line(5, "mine", "b.txt"), other.line(5, "other", "b.txt")
    assert [one["path"] for one in wait_for(watching.lines)] == ["b.txt"]
    run("forget", lesson["id"])
    assert json_lines(run("lessons", "--json")) == []
    assert watching.stop() == 0


def test_watch_fetches_when_asked_and_tail_hears_of_the_pushed_branch(origin, me, run, watch, tmp_path):
    me.line(10, "mine")
    watching = watch("--fetch", "1s")
    origin.seed.branch("tax").line(10, "theirs").commit().git("push", "-q", "origin", "tax")
    (card,) = wait_for(watching.lines)
    assert [side["checkout"] for side in card["sides"] if "pushed_at" in side] == ["origin/tax"]
    tail = Background(tmp_path, *SELF, "tail", "--json", cwd=me.root)
    try:
        assert [one["id"] for one in wait_for(tail.lines)] == [card["id"]]
    finally:
        tail.stop()
    assert "since origin/tax has pushed" in card["next_step"]
    assert "Test." in refusal("mute", "--teammate", "Tset", cwd=me.root)
    run("accept", card["id"][:6])
    origin.seed.git("push", "-q", "origin", "tax:main")
    wait_for(lambda: [one for one in status(run)["collisions"] if one["kind"] == "main" or one["landed"]], 15)
    assert len(watching.lines()) == 1


def test_a_fetch_in_the_background_never_asks_for_a_password(me, watch, tmp_path):
    class Locked(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(401)
            self.send_header("WWW-Authenticate", 'Basic realm="git"')
            self.end_headers()

    (asker := tmp_path / "ask").write_text(f"#!/bin/sh\ntouch {tmp_path}/asked\necho secret\n")
    asker.chmod(0o700)
    with HTTPServer(("127.0.0.1", 0), Locked) as remote:
        threading.Thread(target=remote.serve_forever, daemon=True).start()
        me.git("remote", "set-url", "origin", f"http://127.0.0.1:{remote.server_port}/shop.git")
        me.git("config", "core.askPass", asker)
        env = {"GIT_ASKPASS": str(asker), "SSH_ASKPASS": str(asker), "no_proxy": "127.0.0.1"}
        watching = watch("--fetch", "1s", env=env)
        wait_for(lambda: "`git fetch` failed" in watching.err)
        assert not (tmp_path / "asked").exists() and watching.stop() == 0
        podmate("check", "--fetch", cwd=me.root, env=env, code=2)
        assert (tmp_path / "asked").exists()
        remote.shutdown()


@pytest.mark.parametrize(
    "scope", [("--path", "app.txt"), ("--branch", "origin/tax"), ("--teammate", "Ida Lund"), ("--worktree", ".")]
)
def test_a_mute_holds_for_cards_and_hooks_until_it_is_undone(me, pushes, run, scope):
    pushes("tax")
    run("mute", *scope)
    me.line(10, "mine")
    assert (status(run)["interventions"], edit(me, "mine\n", "again\n", "app.txt")) == ([], "")
    run("unmute", "--all")
    assert len(status(run)["interventions"]) == 1


def test_every_tool_works_though_watch_never_ran(me):
    me.line(10, "mine").worktree("other").line(10, "other").line(1, "other", "b.txt")
    with mcp_agent(me.root) as agent:
        first = agent("start_task", title="Add a cache for the price lookup")
        assert (first["status"], first["lexical_only"]) == ("started", True)
        assert agent("check_task", title="Cache the price lookup")["matches"]
        held = agent("start_task", title="Add a price lookup cache")
        assert held["status"] == "requires_verdict"
        agent("give_verdict", task=held["task"]["id"], verdict="distinct", reason="Another layer")
        planned = agent("plan_task", title="Translate the checkout page")
        assert len(agent("list_tasks")["tasks"]) == 3
        assert agent("finish_task", task=first["task"]["id"])["status"] == "done"
        assert agent("cancel_task", task=planned["task"]["id"])["status"] == "cancelled"

        def cards():
            return [one["id"] for one in agent("list_interventions")["interventions"] if one["kind"] == "file"]

        agent("accept_intervention", intervention=cards()[0])
        me.line(1, "mine", "b.txt")
        agent("dismiss_intervention", intervention=cards()[0])
        assert cards() == []


def test_of_several_who_start_one_task_at_once_one_may(me, run):
    def start(tree):
        return Background(me.root.parent, *SELF, "task", "start", "Cache the prices", cwd=tree.root).process.wait(60)

    trees = [me.worktree(f"agent{number}") for number in range(5)]
    with ThreadPoolExecutor(5) as pool:
        assert sorted(pool.map(start, trees)) == [0, 1, 1, 1, 1]
    assert len(json_lines(run("task", "list", "--json"))) == 5


def test_a_damaged_log_is_named_and_left_as_it_is(me, run, home):
    run("task", "start", "Cache the prices")
    (log,) = home.rglob("log.db")
    assert log.stat().st_mode & 0o077 == 0
    log.write_bytes(b"not a database, but long enough to be read as one" * 9)
    assert f"{log} is damaged" in refusal("status", cwd=me.root)
    assert log.read_bytes().startswith(b"not a database")
