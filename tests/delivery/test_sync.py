"""The sync pull request, one attempt at a time."""

import re
import time
from asyncio import run

import pytest
from markdown_it import MarkdownIt
from msgspec.structs import replace

from connectors.outbound import github
from connectors.outbound.http import GiveUp, TryLater
from connectors.outbound.sync_pull import Branch, sync
from tests.support.services.outside import LOST, TOKEN, GitHub, invalid

ALICE, BOB = Branch("alice", "alice", "1"), Branch("bob", "bob", "2")


@pytest.fixture
def hub(outside):
    return outside(GitHub)


@pytest.fixture
def attempt(hub, card):
    def made(first=ALICE, second=BOB, card=card, repository="acme/shop", token=TOKEN):
        return run(sync(github.GitHub(hub.url, repository, token), card, "bob", first, second))

    return made


def test_it_opens_a_draft_into_the_branch_that_was_there_first(hub, attempt):
    hub.add_pull("bob", "main"), hub.add_pull("bob", "alice", "closed")
    said, url = attempt()
    pull = hub.pulls[-1]
    assert (pull["head"]["ref"], pull["base"]["ref"], pull["draft"], url) == ("bob", "alice", True, pull["html_url"])
    assert (said, len(hub.pulls), hub.comments) == ("Opened a draft pull request from bob into alice.", 3, [])


@pytest.mark.parametrize("ends", [("bob", "alice"), ("alice", "bob")])
def test_it_comments_on_an_open_one_in_either_direction_and_on_any_page(hub, attempt, ends):
    hub.add_pull(*ends)
    for _ in range(150):
        hub.add_pull(*ends, "closed")
    assert attempt()[1] == hub.comments[0]["html_url"]
    assert (len(hub.pulls), [comment["on"] for comment in hub.comments]) == (151, [1])


def test_a_pull_request_whose_answer_was_lost_is_not_opened_again_even_if_closed(hub, attempt):
    hub.script = [LOST]
    with pytest.raises(TryLater):
        attempt()
    hub.pulls[0]["state"] = "closed"
    assert attempt()[1] == hub.pulls[0]["html_url"]
    assert (len(hub.pulls), hub.comments) == (1, [])


def test_a_comment_whose_answer_was_lost_is_found_on_a_later_page(hub, attempt):
    hub.add_pull("bob", "alice")
    for _ in range(230):
        hub.add_comment(1, "Looks good.")
    hub.script = [LOST]
    with pytest.raises(TryLater):
        attempt()
    assert (attempt()[1], len(hub.comments)) == (hub.comments[230]["html_url"], 231)


@pytest.mark.parametrize(
    ("first", "second", "missing"),
    [
        (Branch("alice", "a"), Branch("bob", "b"), "alice's branch a is not on acme/shop: push it. bob's branch b is"),
        (Branch("alice", "main"), BOB, "alice's work is on main"),
        (replace(ALICE, is_target=True), BOB, "alice's work is on alice: put it on its own"),
        (ALICE, Branch("bob", None), "bob's work is on no branch"),
        (ALICE, Branch("bob", ".."), "bob's branch .. is not on"),
        (ALICE, Branch("bob", "alice"), "Both sides are on alice"),
    ],
)
def test_it_says_all_that_is_missing_and_writes_nothing(hub, attempt, first, second, missing):
    with pytest.raises(GiveUp, match=missing):
        attempt(first, second)
    assert {asked.method for asked in hub.asked} == {"GET"}


def test_it_says_what_the_pull_request_cannot_show(hub, attempt):
    said, _ = attempt(replace(ALICE, uncommitted=True), replace(BOB, head="3"))
    assert "alice has uncommitted changes" in said
    assert "bob's checkout is at another commit" in said


def test_names_stay_text(hub, attempt, card):
    name = "fix/#12&@acme/all`<b>"
    hub.branches = lambda: {"main": "0", "alice": "1", name: "2"}
    message = "```\n\n@acme/all closes #1 ![x](https://a.example) --> <img>\r\n" * 9
    attempt(second=Branch("bob", name), card=replace(card, message=message))
    [pull] = hub.pulls
    assert (pull["head"]["ref"], re.search("[#@`<]", pull["title"])) == (name, None)
    assert [part.type for part in MarkdownIt().parse(pull["body"]) if "@acme" in part.content] == ["code_block"]


@pytest.mark.parametrize(
    ("status", "message", "headers", "seconds"),
    [
        (403, "API rate limit exceeded", {"X-RateLimit-Remaining": 0}, 900),
        (403, "You have exceeded a secondary rate limit", {"Retry-After": 120, "X-RateLimit-Remaining": 7}, 120),
        (403, "You have exceeded a secondary rate limit", {"X-RateLimit-Remaining": 7}, 60),
        (429, "", {}, 60),
        (502, "Server Error", {}, 0),
    ],
)
def test_it_waits_as_long_as_github_asks(hub, attempt, status, message, headers, seconds):
    hub.read_script = [(status, {"message": message}, headers | {"X-RateLimit-Reset": int(time.time()) + 900})]
    with pytest.raises(TryLater) as raised:
        attempt()
    assert (raised.value.seconds, len(hub.asked)) == (pytest.approx(seconds, rel=0.05), 1)


def test_refusals_name_their_cause(hub, attempt):
    needs = {"X-Accepted-GitHub-Permissions": "pull_requests=write"}
    for answer, response, cause in [
        ((403, {"message": "Resource not accessible by integration"}, needs), GiveUp, "needs pull_requests=write"),
        (invalid("Draft pull requests are not supported in this repository."), GiveUp, "Draft pull requests are not"),
        (invalid("No commits between alice and bob"), GiveUp, "bob has no commit that alice lacks"),
        (invalid("A pull request already exists for acme:bob."), TryLater, "just opened"),
        ((200, b"<html>"), GiveUp, "not one of GitHub's API"),
    ]:
        hub.script = [answer]
        with pytest.raises(response, match=cause):
            attempt()
    with pytest.raises(GiveUp, match=r"Bad credentials.*replace Podmate's token"):
        attempt(token="expired")
    with pytest.raises(GiveUp, match="no repository acme/other"):
        attempt(repository="acme/other")
    hub.read_script = [(301, {"message": "Moved Permanently"}, {"Location": f"{hub.url}/repositories/7"})]
    with pytest.raises(GiveUp, match="has moved"):
        attempt()


def test_the_token_does_not_follow_a_link_to_another_server(hub, outside):
    other = outside(GitHub)
    hub.read_script = [(200, [], {"Link": f'<{other.url}/repositories/7/pulls?page=2>; rel="next"'})]
    with pytest.raises(GiveUp, match="another server"):
        run(github.GitHub(hub.url, "acme/shop", TOKEN).pulls("bob", "alice"))
    assert other.asked == []
