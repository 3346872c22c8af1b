"""Tasks, from a check to a verdict. The model's cosines are given."""

import pytest

from schemas import events, signals
from schemas.codec import decode
from schemas.domain.tasks import TaskText
from streams.rules.tasks import requests as tasks
from tests.support.given import Given, edit, hashed

HERS, HIS = "Add rate limiting to the checkout API", "Throttle callers of the payment endpoint"


class Team(Given):
    def reply(self, request):
        found = (event for value in self.log for event in decode(value, events.Record).events)
        (last,) = (
            event
            for event in found
            if isinstance(event, events.RequestAnswered | events.RequestRefused) and event.request == request
        )
        return getattr(last, "answer", last)

    def send(self, kind, member, *arguments, **fields):
        self.when(kind(request := hashed(self.position), member, *arguments, **fields))
        return request

    def score(self, request, cosine):
        ids = [*self.state.tasks, *self.state.finished, *(one.requested.task for one in self.state.waiting.values())]
        return self.when(signals.TaskScored(request, dict.fromkeys(ids, cosine)))

    def opens(self, member, how, title=None, cosine=0.0, component=None, **fields):
        request = self.send(signals.TaskOpened, member, how, title and TaskText(title, component=component), **fields)
        self.score(request, cosine)
        return self.reply(request)

    def judges(self, member, task, verdict, against=None):
        return self.reply(self.send(signals.TaskJudged, member, task, verdict, "I compared them", against))

    def ends(self, member, task, status="done"):
        return self.reply(self.send(signals.TaskEnded, member, task, status))


@pytest.fixture
def pod():
    return Team("alice", "bob", "carol")


@pytest.fixture
def hers(pod):
    return pod.opens("alice", "start", HERS).task.id


@pytest.fixture
def his(pod, hers):
    return pod.opens("bob", "start", HIS, 0.9).task.id


def test_a_check_declares_nothing_and_interrupts_no_one(pod, hers):
    answer = pod.opens("bob", "check", HIS, 0.9)
    assert (answer.status, answer.task, [*pod.state.tasks], pod.cards) == ("checked", None, [hers], [])
    (match,) = answer.matches
    assert (match.task, match.member, match.text.title, match.escalated) == (hers, "alice", HERS, True)
    assert match.score >= 0.5 and match.reason


def test_an_escalated_start_is_held_and_only_the_newcomer_hears_of_it(pod, his):
    assert pod.state.tasks[his].status == "requires_verdict"
    assert [(card.kind, card.severity, card.to) for card in pod.cards] == [("task", "warn", ("bob",))]


def test_the_warn_floor_informs_and_never_blocks(pod, hers):
    pod.when(signals.Configured(escalate_at=1))
    answer = pod.opens("bob", "start", HIS, 0.9)
    assert (answer.status, [match.task for match in answer.matches]) == ("started", [hers])
    assert (pod.open(), pod.cards) == ([("task", HERS, "info")], [])


def test_a_guard_holds_back_the_escalation_and_not_the_record(pod):
    pod.opens("alice", "start", HERS, component="server")
    answer = pod.opens("bob", "start", HERS, 1, component="client")
    assert (answer.status, [match.escalated for match in answer.matches]) == ("started", [False])


def test_distinct_starts_it(pod, his):
    assert pod.judges("bob", his, "distinct").status == "started"
    assert pod.open() == []


def test_a_confirmed_duplicate_stays_held_and_tells_both_owners_even_after_a_dismissal(pod, his):
    pod.when(signals.Answered("bob", pod.cards[0].id, "dismissed"))
    assert pod.judges("bob", his, "duplicate").status == "duplicate"
    assert pod.opens("bob", "start", cosine=0, task=his).status == "duplicate"
    _, card = pod.cards
    assert (card.severity, card.engineers, card.to) == ("critical", ("alice", "bob"), None)
    assert card.message == f"""bob's task "{HIS}" duplicates alice's task "{HERS}"."""
    assert card.why == "bob's verdict: I compared them"


@pytest.mark.parametrize("verdict", [None, "duplicate"])
def test_a_person_can_override(pod, his, verdict):
    if verdict:
        pod.judges("bob", his, verdict)
    answer = pod.opens("bob", "start", cosine=0.9, task=his, override=True)
    assert (answer.status, answer.task.overridden, pod.open()) == ("started", True, [("task", HERS, "info")])


def test_the_only_verdict_can_be_changed_without_naming_the_other_task(pod, hers, his):
    pod.judges("bob", his, "distinct")
    changed = pod.judges("bob", his, "duplicate")
    assert [(match.task, match.verdict) for match in changed.matches] == [(hers, "duplicate")]


def test_each_escalated_match_needs_its_own_verdict(pod, hers, his):
    pod.judges("bob", his, "distinct")
    third = pod.opens("carol", "start", "Slow down order traffic", 0.9).task.id
    assert pod.judges("carol", third, "distinct").why == "wrong_state"
    assert pod.judges("carol", third, "distinct", hers).status == "requires_verdict"
    assert pod.judges("carol", third, "distinct").status == "started"


@pytest.mark.parametrize("status", ["done", "cancelled"])
def test_finished_work_informs_and_holds_nothing(pod, hers, his, status):
    pod.judges("bob", his, "duplicate")
    pod.ends("alice", hers, status)
    assert pod.open() == []
    answer = pod.opens("bob", "start", cosine=0.9, task=his)
    assert (answer.status, [(match.status, match.holds) for match in answer.matches]) == ("started", [(status, False)])


def test_a_verdict_against_work_that_ended_meanwhile_starts_the_task(pod, hers, his):
    pod.ends("alice", hers, "cancelled")
    assert pod.judges("bob", his, "duplicate").status == "started"


@pytest.mark.parametrize("verdict", [None, "duplicate", "distinct"])
def test_whoever_planned_first_is_not_held_by_the_task_that_they_held(pod, verdict):
    planned = pod.opens("alice", "plan", HERS).task.id
    his = pod.opens("bob", "start", HIS, 0.9).task.id
    if verdict:
        pod.judges("bob", his, verdict)
    assert pod.opens("alice", "start", cosine=0.9, task=planned).status == "started"


@pytest.mark.parametrize("order", [(0, 1), (1, 0)])
def test_two_duplicates_started_at_one_instant_see_each_other_and_one_is_held(pod, order):
    requests = [pod.send(signals.TaskOpened, member, "start", TaskText(HERS)) for member in ("alice", "bob")]
    for place in order:
        pod.score(requests[place], 1)
    first, second = map(pod.reply, requests)
    assert (first.status, second.status) == ("started", "requires_verdict")
    assert ([m.task for m in first.matches], [m.task for m in second.matches]) == ([second.task.id], [first.task.id])


def test_without_scores_in_time_it_decides_on_the_wording_and_says_so(pod, hers):
    request = pod.send(signals.TaskOpened, "bob", "start", TaskText("add rate limiting to checkout API"))
    assert pod.later(1) == []
    pod.later(1)
    answer = pod.reply(request)
    assert (answer.status, answer.lexical_only) == ("requires_verdict", True)
    assert answer.message.endswith("only the wording was compared.")
    assert pod.score(request, 1) == []


def test_asking_again_is_the_same_task(pod, hers, his):
    assert pod.opens("alice", "start", HERS, 0.9).task.id == hers
    assert pod.opens("bob", "start", HIS, 0.9).task.id == his
    assert (len(pod.state.tasks), len(pod.cards)) == (2, 1)
    assert pod.ends("alice", hers) == pod.ends("alice", hers)


def test_one_members_two_checkouts_can_duplicate_each_other(pod):
    pod.opens("alice", "start", HERS, workspace="aa")
    assert pod.opens("alice", "start", HERS, 1, workspace="bb").status == "requires_verdict"


def test_workspaces_that_change_the_same_function_are_evidence(pod):
    pod.opens("alice", "start", HERS, workspace=hashed("laptop"))
    assert pod.opens("bob", "check", "Round the VAT", workspace=hashed("laptop")).matches == ()
    for member, line in (("alice", 3), ("bob", 9)):
        pod.reports(member, edit(line, member, symbol="charge_card"))
    (match,) = pod.opens("bob", "check", "Round the VAT", workspace=hashed("laptop")).matches
    assert "charge_card" in match.reason


def test_every_request_that_cannot_be_met_is_refused_in_the_log(pod, hers, his, monkeypatch):
    assert pod.ends("bob", hers).why == pod.judges("alice", his, "distinct").why == "not_yours"
    assert pod.opens("mallory", "check", HERS).why == "not_yours"
    assert pod.ends("bob", "abc").why == pod.judges("bob", his, "distinct", "abc").why == "unknown"
    assert pod.judges("alice", hers, "distinct").why == "wrong_state"
    monkeypatch.setattr(tasks, "MAX_OPEN", 2)
    assert pod.opens("carol", "plan", "Translate the menu").why == "limit"
    pod.ends("alice", hers)
    assert pod.ends("alice", hers, "cancelled").why == pod.opens("alice", "start", task=hers).why == "wrong_state"
