"""What the page says when the server is away, behind or has no such page, and once it is back."""

import signal

import httpx
import pytest
from playwright.sync_api import expect

from tests.support.browser import region, shoot_both
from tests.support.crowd import crowd

expect.set_options(timeout=30_000)


def test_no_view_says_that_the_server_is_away_once_it_is_back(server, team, visit):
    crowd(team, 2, 4)
    page, invite = visit(team.invite("engineer-00"), reduced_motion="reduce"), team.invite("engineer-01")
    expect(region(page, "Lessons")).to_contain_text("owns")
    # A page cannot be loaded from a gateway that is down, so these two lose it as they start.
    pods, joining = page.context.new_page(), visit(server.url)
    for tab, url in ((pods, server.url), (joining, invite.replace("/join#", "/join?other#"))):
        tab.route("**/v1/**", lambda route: route.abort())
        tab.goto(url)
        expect(tab.get_by_text("Cannot reach the server")).to_be_visible()
    # The button is made ready first, since the gateway is soon started again.
    forget = page.get_by_role("button", name="Forget")
    expect(forget).to_be_enabled(), forget.focus()
    server.signal("gateway", signal.SIGKILL)
    page.keyboard.press("Enter")
    expect(page.get_by_role("alert")).to_contain_text("Cannot reach the server")
    pods.unroute_all(), joining.unroute_all()

    expect(page.get_by_role("alert")).to_have_text("The server is back. Try that again.")
    expect(region(pods, team.pod)).to_contain_text("Learned owners: 1")
    expect(joining.get_by_role("button", name="Sign in as engineer-01")).to_be_visible()
    page.get_by_role("button", name="Forget").click()
    expect(region(page, "Lessons")).to_contain_text("None yet")
    expect(page.get_by_role("alert")).to_have_count(0)


@pytest.mark.long
def test_the_page_is_not_live_while_kafka_hangs(server, team, visit):
    if "kafka" not in server.processes():
        pytest.skip("Kafka is in a container")
    crowd(team, 2, 4)
    page, api = visit(team.invite("engineer-00"), reduced_motion="reduce"), team.api("engineer-00")
    connection = page.get_by_role("status", name="Connection")
    expect(connection).to_contain_text("Live")
    server.signal("kafka", signal.SIGSTOP)
    try:
        expect(connection).to_contain_text("Delayed")
        expect(connection).not_to_contain_text("Live")
        assert api.get("/v1/status").json()["uncompared"]["behind"] == "late"
        shoot_both(page, "delayed")
    finally:
        server.signal("kafka", signal.SIGCONT)
    expect(connection).to_contain_text("Live")
    page.get_by_role("button", name="Forget").click()
    expect(region(page, "Lessons")).to_contain_text("None yet")


def test_an_unknown_address_is_a_page_in_a_browser_and_json_in_the_api(server, visit):
    page = visit(server.url)
    for path in ("/nope", "/join/", "/assets/gone.js", "/a/%3Cb%3E/c%2Fd?pod=x"):
        assert page.goto(server.url + path).status == 404
        expect(page.get_by_role("heading")).to_have_text("There is no page at this address")
        assert page.get_by_role("link").evaluate("link => link.href") == f"{server.url}/"
    shoot_both(page, "not-found")
    for path, accept in (("/v1/nope", "text/html"), ("/v1", "text/html"), ("/nope", "*/*")):
        answer = httpx.get(server.url + path, headers={"Accept": accept}, trust_env=False)
        assert (answer.status_code, answer.json()) == (404, {"error": "Not Found"})
