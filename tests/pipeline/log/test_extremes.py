"""Whatever the gateway accepts can be decided, folded, stored and shown."""

import random
from collections import Counter

from schemas.domain.work import Report
from schemas.http import answers, bodies, joining
from schemas.topics import REJECTED, SIGNALS
from tests.support.commands import json_lines, wait_for
from tests.support.generated.extremes import conflicting_report, extreme, extreme_report

WRITES = {
    "/v1/reports": (Report, 10),
    "/v1/observations": (bodies.ObservationRequest, 2),
    "/v1/mutes": (bodies.MuteRequest, 1),
    "/v1/tasks/start": (bodies.TaskRequest, 2),
    "/v1/invites": (joining.InviteRequest, 1),
}


def test_every_accepted_request_reaches_mongo_and_its_views(team):
    chance, server, taken = random.Random(1), team.server, Counter()
    members = [team.api(name) for name in ("alice", "bob")]
    partition, start = server.with_kafka(lambda kafka: _place(kafka, team.pod))

    def post(route, body, card=""):
        answer = chance.choice(members).post(route.format(card), json=body)
        assert answer.status_code < 500, (route, answer.text)
        taken[route] += answer.is_success

    for member, digest in zip(members, ("aa", "bb"), strict=True):
        member.post("/v1/reports", json=conflicting_report(digest)).raise_for_status()
    for number, route in enumerate(chance.choices([*WRITES], [weight for _, weight in WRITES.values()], k=90), 1):
        kind, _ = WRITES[route]
        post(route, extreme_report(chance, number) if kind is Report else extreme(chance, kind))
    cards = wait_for(lambda: team.found("interventions"))
    for card in chance.choices(cards, k=40):
        post("/v1/interventions/{}/outcome", extreme(chance, answers.OutcomeRequest), card["id"])
    team.api("last")
    wait_for(lambda: team.found("pods", members="last"))
    wait_for(lambda: team.found("loops", log_offset=team.found("pods")[0]["log_offset"]) or team.found("failures"))

    assert all(taken.values()), taken
    assert team.found("failures") == []
    rejected = json_lines("".join(f"{value.decode()}\n" for value in server.messages(REJECTED, team.pod)))
    ours = [
        one for one in rejected if (one["topic"], one["partition"]) == (SIGNALS, partition) and one["offset"] >= start
    ]
    assert [one["cause"] for one in ours if "the rules failed" in one["cause"] or "Expected" in one["cause"]] == []
    for view in ("status", "graph", "lessons", "mutes", "tasks"):
        assert members[0].get(f"/v1/{view}").status_code == 200
    for stream in ("live", "neighbours"):
        with members[1].stream("GET", f"/v1/{stream}") as events:
            assert any(line.startswith("data:") for line in events.iter_lines())


async def _place(kafka, pod):
    return (partition := kafka.partition_of(pod)), await kafka.end(SIGNALS, partition)
