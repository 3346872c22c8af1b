"""From the card to the merge, as two members, a bystander, a channel and a webhook hear it."""

import json

from schemas.topics import INTERVENTIONS, UPDATES
from tests.agents.calling import call
from tests.follow_up.git_steps import finish, land, meet
from tests.support.commands import json_lines, podmate, refusal, wait_for
from tests.support.servers import Team
from tests.support.services.outside import CHANNEL, KEY, TOKEN, Receiver, SlackApi, text_objects


def test_the_whole_story_is_told_once_everywhere_and_survives_a_rebuild_and_a_replay(
    server, team, pair, origin, outside, tmp_path
):
    (alice, bob), slack, receiver = pair, outside(SlackApi), outside(Receiver)
    server.run(
        "integrations", "add", "slack", team.pod, "--channel", CHANNEL, "--api", f"{slack.origin}/api", stdin=TOKEN
    )
    server.run("integrations", "add", "webhook", team.pod, stdin=f"{receiver.url}\n{KEY}\n")
    alice.repo.line(10, "hers").commit()
    alice.watch()
    alice.wait_until_seen("app.txt", [[10, 10]])
    bob.repo.line(10, "his").commit()
    watch, plain, tail = bob.watch("--no-notify"), bob.start("tail", "--json"), bob.start("tail", "--json", "--updates")
    (card,) = (one["id"] for one in wait_for(tail.lines))
    wait_for(lambda: "Accepting also teaches that alice owns this file" in watch.out and plain.lines())

    assert "alice or bob" in refusal("accept", card, "--first", "carol", **alice.options)
    assert "the limit is 500" in refusal("accept", card, "--note", "x" * 501, **alice.options)
    said = alice.run("accept", card, "--first", "alice", "--note", "<!here> by noon").stdout
    plan = 'The plan, from alice: alice goes first, then bob rebases. Note: "<!here> by noon"'
    assert plan in said and plan in bob.run("status").stdout and plan in alice.run("status").stdout

    def hook():
        sent = json.dumps(call(bob.repo.root, file_path=str(bob.repo.root / "README")))
        return podmate("hook", "claude-code", stdin=sent, **bob.options).stdout

    wait_for(lambda: "by noon" in hook())
    land(alice.repo)
    wait_for(lambda: "Next: git fetch && git rebase --autostash origin/main" in watch.out)
    wait_for(lambda: "has landed on origin/main" in hook())
    assert "fetch, and ask again" in refusal("diff", card, **bob.options)
    assert [one["ended"] for one in json_lines(bob.run("report", "--json").stdout)] == [None]
    meet(bob.repo, "rebase")
    finish(bob.repo, "rebase")

    def report(member):
        return [
            (one["path"], one["ended"], one["warned_seconds"])
            for one in json_lines(member.run("report", "--json").stdout)
        ]

    wait_for(lambda: report(bob)[0][1])
    ended = report(alice)
    assert ended == report(bob) and ended[0][:2] == ("app.txt", "resolved_in_merge") and ended[0][2] > 0
    assert any(row["badge"] == "resolved" for row in team.found("activity")[0]["entries"])

    told = [("answered", card), ("landed", card)]
    assert [(one["update"], one["id"]) for one in tail.lines()[1:]] == told
    wait_for(lambda: len(server.records(UPDATES, team.pod)) >= len(told))
    assert [(one["update"], one["id"]) for one in server.records(UPDATES, team.pod)] == told
    assert len(plain.lines()) == len(server.records(INTERVENTIONS, team.pod)) == 1
    assert (watch.out.count("ANSWERED"), watch.out.count("LANDED")) == (1, 1)
    wait_for(lambda: len(receiver.taken) == len(slack.taken) == 3)
    assert [one["type"] for one in receiver.taken] == [
        f"intervention.{what}" for what in ("raised", "answered", "landed")
    ]
    assert [one.get("thread_ts") for one in slack.taken] == [None, "1700000000.000001", "1700000000.000001"]
    assert "&lt;!here&gt;" in text_objects(slack.taken[1])[0]["text"]

    watch.stop()
    again = bob.watch("--no-notify")
    before = {name: team.found(name) for name in ("interventions", "updates", "missed")}
    server.run("rebuild")
    assert {name: team.found(name) for name in before} == before
    assert "LANDED" not in again.out

    copy = Team(server, tmp_path / "copy")
    (tmp_path / "recording").write_text(server.run("export", team.pod).stdout)
    server.run("replay", tmp_path / "recording", "--pod", copy.pod, "--speed", "0")
    cards = copy.api("bob").get("/v1/report").json()["cards"]
    assert [(one["path"], one["ended"], one["warned_seconds"]) for one in cards] == ended
    replayed = wait_for(lambda: server.records(UPDATES, copy.pod)[1:])
    assert replayed[0]["id"] == cards[0]["id"] != card and len(slack.taken) == 3
    assert copy.api("bob").get("/v1/report?seconds=0").status_code == 400
