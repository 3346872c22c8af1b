"""Fills a pod with many members' work through Kafka, with no checkouts."""

from schemas import signals
from tests.support.commands import wait_for
from tests.support.given import edit, report, reported


def send(team, bodies):
    """Returns once Mongo shows the last of them, which must change something."""

    async def job(kafka):
        return [await kafka.signal(team.pod, body) for body in bodies][-1]

    position = team.server.with_kafka(job)
    (pod,) = wait_for(lambda: team.found("pods", position={"$gte": position}))
    wait_for(lambda: team.found("loops", log_offset={"$gte": pod["log_offset"]}))


def crowd(team, engineers, files):
    """Each engineer has files of their own. Every second pair also conflicts, and the others share a function."""
    names = [f"engineer-{number:02}" for number in range(engineers)]
    reports = []
    for number, name in enumerate(names):
        own = [edit(1, name, f"src/area{number}/module_{number}_{n}.py") for n in range(files // engineers - 1)]
        line = 10 + (4 * (number % 2) if number // 2 % 2 else 0)
        shared = edit(line, name, f"src/shared/payment_gateway_{number // 2}.py", "charge")
        reports.append(reported(name, report(1, *own, shared, branch=f"feature/area-{number}")))
    send(team, [*map(signals.Invited, names), *reports])
    cards = team.found("interventions")[::3]
    send(team, [signals.Answered(card["engineers"][1], card["id"], "accepted") for card in cards])
    return names
