"""Slack and webhooks, one request at a time."""

import logging
import re
import socket
import time
from asyncio import run
from email.utils import formatdate

import pytest
from msgspec.structs import replace

from connectors.outbound import http, slack, webhooks
from connectors.outbound.http import GiveUp, StopSending, TryLater, host_of
from podmate.server.delivery.worker import back_off
from schemas.codec import convert
from schemas.domain.collisions import Intervention
from schemas.errors import PodmateError
from tests.support.services.outside import (
    CHANNEL,
    HELD,
    KEY,
    LOST,
    SECRET_PATH,
    TOKEN,
    Receiver,
    Slack,
    SlackApi,
    text_objects,
)


def post(url, card, key=KEY):
    run(webhooks.post(url, key, card.id, "intervention.raised", card.at, card))


def test_a_name_cannot_ping_link_or_format_in_slack(outside, card):
    channel, name = outside(Slack), "<!channel> <@U1> @here *b* <https://a.example|x> &lt; :x:\n# \u202e"
    run(
        slack.post_card(
            slack.Channel(channel.url), replace(card, path=name, repo=name, message=name, why=name, next_step=name)
        )
    )
    [message] = channel.taken
    assert {(one["type"], one["emoji"]) for one in text_objects(message)} == {("plain_text", False)}
    assert not any(re.search("[<>\n\u202e]", one["text"]) for one in [message, *text_objects(message)])
    assert text_objects(message)[1]["text"].startswith("&lt;!channel&gt; &lt;@U1&gt; @here *b* ")
    assert "&amp;lt;" in message["text"]
    assert not re.search(r"@\w|://", message["text"])
    assert [message[flag] for flag in ("mrkdwn", "link_names", "unfurl_links", "unfurl_media")] == [False] * 4


def test_long_text_is_cut_to_slacks_limit_between_escapes(outside, card):
    channel = outside(Slack)
    run(slack.post_card(slack.Channel(channel.url), replace(card, message="<" * 20_000, path="p" * 4096)))
    assert re.fullmatch("(&lt;)+…", text_objects(channel.taken[0])[1]["text"])


@pytest.mark.parametrize(
    ("status", "code", "response"),
    [
        (400, "invalid_payload", GiveUp),
        (403, "action_prohibited", GiveUp),
        (404, "channel_not_found", StopSending),
        (410, "channel_is_archived", StopSending),
        (429, "rate_limited", TryLater),
        (500, "rollup_error", TryLater),
    ],
)
def test_slacks_errors_are_named_and_told_apart(outside, card, status, code, response):
    channel = outside(Slack)
    channel.script = [(status, code.encode())]
    with pytest.raises(response, match=f"{status} .*{code}") as raised:
        run(slack.post_card(slack.Channel(channel.url), card))
    assert raised.type is response


def test_the_standard_library_verifies_a_webhook_with_the_right_key_alone(outside, card):
    receiver, card = outside(Receiver), replace(card, path="naïve/文.py")
    post(receiver.url, card)
    with pytest.raises(TryLater, match="401"):
        post(receiver.url, card, "A" * 32)
    [message] = receiver.taken
    assert (message["type"], convert(message["data"], Intervention)) == ("intervention.raised", card)


@pytest.mark.parametrize(("status", "response"), [(404, TryLater), (410, StopSending), (422, GiveUp), (599, TryLater)])
def test_only_a_refused_message_or_a_gone_endpoint_is_final(outside, card, status, response):
    receiver = outside(Receiver)
    receiver.script = [(status,)]
    with pytest.raises(response) as raised:
        post(receiver.url, card)
    assert raised.type is response


def test_retry_after_is_seconds_or_a_date_and_at_most_a_day(outside, card):
    receiver, date = outside(Receiver), formatdate(time.time() + 600, usegmt=True)
    for value, seconds in {"30": 30, date: 600, "9" * 400: 86_400, "-5": 0, "soon": 0, formatdate(0): 0}.items():
        receiver.script = [(503, b"", {"Retry-After": value})]
        with pytest.raises(TryLater) as raised:
            post(receiver.url, card)
        assert raised.value.seconds == pytest.approx(seconds, rel=0.1)


def test_back_off_doubles_up_to_ten_minutes():
    assert all(2**n <= back_off(n + 1) <= 1.25 * 2**n for n in range(9))
    assert back_off(11) == back_off(100_000) == 600


def test_a_redirect_is_not_followed(outside, card):
    first, second = outside(Receiver), outside(Receiver)
    first.script = [(307, b"", {"Location": second.url})] * 2
    for send in (post, lambda url, card: run(slack.post_card(slack.Channel(url), card))):
        with pytest.raises(PodmateError, match="redirects are not followed"):
            send(first.url, card)
    assert second.asked == []


def test_no_failure_or_log_line_holds_the_address(outside, card, caplog, monkeypatch):
    caplog.set_level(logging.INFO)
    channel, said = outside(Slack), []
    channel.script = [(404, f"Cannot POST {SECRET_PATH}".encode()), LOST, HELD]
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        for url in [channel.url, channel.url, f"http://127.0.0.1:{closed.getsockname()[1]}{SECRET_PATH}", channel.url]:
            monkeypatch.setattr(http, "REQUEST_SECONDS", 0.3 if len(said) == 3 else 15)
            with pytest.raises(PodmateError) as raised:
                run(slack.post_card(slack.Channel(url), card))
            said.append(str(raised.value))
    assert all(cause in text for cause, text in zip(("404", "broke", "cannot connect", "silent"), said, strict=True))
    assert "secret-path" not in "".join(said) + caplog.text


def test_an_address_is_https_or_on_this_machine_and_only_its_host_is_shown():
    assert host_of("https://user:password@hooks.example:8443/a?b", "It") == "hooks.example:8443"
    for url in ("http://a.example/x", "ftp://a.example", "a.example", "https://", "https://a:99999", "https://[", ""):
        with pytest.raises(PodmateError, match="must be an https address"):
            host_of(url, "It")


@pytest.mark.parametrize(
    ("answer", "response"),
    [
        ((200, {"ok": False, "error": "not_in_channel"}), StopSending),
        ((200, {"ok": False, "error": "msg_too_long"}), GiveUp),
        ((200, {"ok": False, "error": "internal_error"}), TryLater),
        ((429, {"ok": False, "error": "ratelimited"}, {"Retry-After": 7}), TryLater),
        ((200, b"<html>Sign in to this network</html>"), GiveUp),
    ],
)
def test_an_app_reads_its_failures_from_the_body(outside, card, answer, response):
    api = outside(SlackApi)
    channel = slack.Channel(f"{api.origin}/api", TOKEN, CHANNEL)
    api.script.append(answer)
    with pytest.raises(PodmateError) as raised:
        run(slack.post_card(channel, card))
    assert type(raised.value) is response and TOKEN not in str(raised.value)
    assert run(slack.post_card(channel, card)) == "1700000000.000001"
