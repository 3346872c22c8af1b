"""Slack, a webhook and GitHub as an operator and two members use them."""

from schemas.topics import CONFIGS
from tests.agents.calling import mcp_agent
from tests.support.commands import json_lines, refusal, wait_for
from tests.support.repos import Repo
from tests.support.servers import Team
from tests.support.services.outside import KEY, TOKEN, GitHub, Receiver, Slack


def test_from_a_save_to_a_channel_a_webhook_and_one_pull_request(server, team, pair, origin, outside, tmp_path):
    (alice, bob), channel, receiver, hub = pair, outside(Slack), outside(Receiver), outside(GitHub)
    refs = "for-each-ref", "--format=%(refname:short) %(objectname)"
    hub.branches = lambda: dict(line.split() for line in Repo(origin.url).git(*refs).splitlines())
    printed = []

    def operate(*arguments, **options):
        printed.append(server.run("integrations", *arguments, **options))
        return printed[-1].stdout

    (tmp_path / "url").write_text(channel.url + "\r\n", encoding="utf-16")
    operate("add", "slack", team.pod, "--url-from", tmp_path / "url")
    operate("add", "webhook", team.pod, stdin=f"{receiver.url}\n{KEY}\n")
    operate("add", "github", team.pod, "acme/shop", "--api", hub.url, "--repo", "origin", stdin=TOKEN)
    assert "can read" in operate("test", team.pod, "shop")
    alice.repo.line(10, "hers").commit().git("push", "-q", "origin", "alice")
    bob.repo.line(10, "his")
    alice.run("watch", "--once"), bob.run("watch", "--once")
    [card] = wait_for(lambda: receiver.ids)
    assert "alice and bob changed the same lines of app.txt" in wait_for(lambda: channel.taken)[0]["text"]

    hers, outcome = team.api("alice"), f"/v1/interventions/{card}/outcome"
    for answer in ({"answer": "dismissed"}, {"answer": "accepted"}):
        assert "pull" not in hers.post(outcome, json=answer).json()
    assert (
        "bob's branch bob is not on acme/shop: push it." in bob.run("accept", card, "--action", "open_sync_pr").stdout
    )
    assert hub.pulls == []

    # The branch is the one that the work is on now, and the action is the one that the pod has learned.
    bob.repo.branch("fix/rates").commit().git("push", "-q", "origin", "fix/rates")
    bob.run("watch", "--once")
    wait_for(lambda: team.found("engineer_states", branch="fix/rates"))
    said = bob.run("accept", card).stdout
    link = hub.pulls[0]["html_url"]
    assert f"Opened a draft pull request from fix/rates into alice. {link}" in said
    asked = len(hub.asked)
    assert hers.post(outcome, json={"answer": "accepted", "action": "open_sync_pr"}).json()["pull"]["url"] == link
    assert hers.post(outcome, json={"answer": "accepted", "real": False}).json().keys() == {"position"}
    with mcp_agent(bob.repo.root, bob.options["env"]) as agent:
        assert link in agent("accept_intervention", intervention=card)["pull_request"]
    assert [pull["url"] for pull in json_lines(alice.run("pulls", "--json").stdout)] == [link]

    recording = server.run("export", team.pod).stdout
    sent = 1 + recording.count('"type":"update_sent"')
    wait_for(lambda: len(channel.asked) == len(receiver.asked) == sent)
    server.run("rebuild")
    counts = {one["name"]: one["done"] for one in json_lines(operate("list", team.pod, "--json"))}
    assert counts == {"shop": 1, "slack": sent, "webhook": sent}
    assert len(operate("log", team.pod).splitlines()) == 2 + 2 * sent
    assert (len(channel.asked), len(receiver.asked), len(hub.asked)) == (sent, sent, asked)

    async def topics(kafka):
        return [value for topic in CONFIGS async for _, value in kafka.read(topic, kafka.partition_of(team.pod), 0)]

    logs = [log.read_text(errors="replace") for log in (server.data / "logs").glob("*.log")]
    everything = repr([[(done.stdout, done.stderr) for done in printed], recording, logs, server.with_kafka(topics)])
    assert not any(secret in everything for secret in ("a-secret-path", KEY.removeprefix("whsec_"), TOKEN))


def test_without_github_an_accept_says_so_to_its_own_pod_alone(server, team, pair, collided, tmp_path):
    assert "GitHub is not set up for origin" in pair[0].run("accept", collided["id"], "--action", "open_sync_pr").stdout
    assert [pull["state"] for pull in team.api("carol").get("/v1/pulls").json()] == ["failed"]
    stranger = Team(server, tmp_path).api("alice")
    assert stranger.get("/v1/pulls", params={"intervention": collided["id"]}).json() == []


def test_an_operator_mends_and_removes_an_integration(server, team, outside):
    channel, targets = outside(Slack), server.mongo.podmate_private.targets
    team.invite("alice")
    env, add = server.env | {"HOOK": channel.url}, ("integrations", "add", "slack", team.pod)
    server.run(*add, stdin=f"{channel.origin}/revoked")
    assert "no_service" in refusal("integrations", "test", team.pod, "slack", env=env)
    assert "--replace" in refusal(*add, "--url-from", "env:HOOK", env=env)
    server.run(*add, "--replace", stdin=channel.url)
    targets.update_one({"pod": team.pod}, {"$set": {"stopped": "Slack answered 410 Gone."}})
    server.run("integrations", "test", team.pod, "slack")
    assert (len(channel.taken), targets.find_one({"pod": team.pod})["stopped"]) == (1, None)
    server.run("integrations", "remove", team.pod, "slack")
    assert targets.find_one({"pod": team.pod}) is None
