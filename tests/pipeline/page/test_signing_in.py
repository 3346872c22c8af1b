"""Signing in to the page and out of it, in headless Chromium."""

import json

import httpx
from playwright.sync_api import expect

from tests.support.browser import PHONE, region, shoot, sign_in
from tests.support.commands import refusal, wait_for
from tests.support.servers import Member

expect.set_options(timeout=30_000)


def token_in(page):
    return json.loads(page.evaluate("localStorage['podmate.sessions']"))[0]["token"]


def works(server, token):
    headers = {"Authorization": f"Bearer {token}"}
    return httpx.get(f"{server.url}/v1/status", headers=headers, trust_env=False).status_code == 200


def is_signed_in(page, member):
    expect(page.get_by_role("banner")).to_contain_text(f"Signed in as {member}")


def test_an_invite_asks_before_it_makes_me_someone(server, team, visit):
    page, his = visit(server.url, PHONE), team.invite("bob")
    page.goto(his)
    expect(page.get_by_text(f"This invite is for bob in {team.pod}")).to_be_visible()
    expect(page.locator("pre")).to_contain_text(f"podmate join {his}")
    shoot(page, "asked")
    page.goto(team.invite("alice").replace("/join#", "/join?mine#"))
    is_signed_in(page, "alice")
    shoot(page, "signed-in")
    hers, first = token_in(page), page.context.new_page()
    first.goto(page.url)

    page.goto(his.replace("/join#", "/join?mine#"))
    expect(page.get_by_text("You are signed in as alice")).to_be_visible()
    shoot(page, "asked-to-switch")
    page.get_by_role("button", name="Stay signed in as alice").click()
    is_signed_in(page, "alice")
    assert server.mongo.podmate_private.devices.distinct("member", {"pod": team.pod}) == ["alice"]

    sign_in(page, his)
    is_signed_in(page, "bob"), is_signed_in(first, "bob")
    assert not works(server, hers)


def test_a_lost_reply_is_asked_for_again_and_the_browser_then_adds_a_laptop(server, team, origin, visit):
    page, url = visit(server.url), team.invite("alice")
    page.route("**/v1/join", lambda route: (route.fetch(), route.abort()), times=1)
    page.goto(url), page.get_by_role("button", name="Sign in as alice").click()
    expect(page.get_by_text("Cannot reach the server")).to_be_visible()
    page.reload(), page.get_by_role("button", name="Sign in as alice").click()
    is_signed_in(page, "alice")

    alice = Member(team, "alice", origin.found().seed)
    assert "each works once" in refusal("join", url, **alice.options)
    page.get_by_role("button", name="Show my commands").click()
    assert "as alice" in alice.run("join", region(page, "How to join").locator("pre").inner_text().split()[2]).stdout


def test_signing_out_ends_every_tab_and_token_even_if_the_server_is_away(server, team, visit):
    first, elsewhere = visit(team.invite("alice")), token_in(visit(team.invite("alice")))
    tokens, second = [token_in(first)], first.context.new_page()
    second.goto(team.invite("alice"))
    is_signed_in(second, "alice")
    tokens.append(token_in(second))
    assert [works(server, token) for token in set(tokens)] == [True, True]
    assert len(server.mongo.podmate_private.devices.distinct("id", {"pod": team.pod})) == 2

    first.context.set_offline(True)
    second.get_by_role("button", name="Sign out").click()
    for tab in (first, second):
        expect(tab.get_by_text("You are signed out")).to_be_visible()
        expect(tab.get_by_role("alert")).to_contain_text("the server did not answer")
    assert "pm_" not in first.evaluate("JSON.stringify(localStorage)")
    shoot(second, "signed-out-offline")

    first.context.set_offline(False)
    expect(first.get_by_role("alert")).to_have_count(0)
    assert [works(server, token) for token in (*tokens, elsewhere)] == [False, False, True]


def test_a_released_sign_in_opens_and_ends_with_the_next_one(server, team, visit):
    page, token = visit(server.url), team.api("alice").headers["Authorization"].split()[1]
    stored = [{"pod": team.pod, "member": "alice", "token": token, "invite": "spent"}]
    page.evaluate("stored => localStorage['podmate.sessions'] = stored", json.dumps(stored))
    page.goto(f"{server.url}/join#spent")
    expect(region(page, "How to join")).to_be_visible()
    page.goto(team.invite("alice"))
    is_signed_in(page, "alice")
    wait_for(lambda: not works(server, token))
    assert works(server, token_in(page))
