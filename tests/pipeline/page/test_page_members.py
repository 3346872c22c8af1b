"""Who the page says is in the pod: names in any script, cancelled invites, and members who are revoked or paused."""

from unicodedata import normalize

import httpx
from playwright.sync_api import expect

from schemas import signals
from tests.rules.test_members import CURLY
from tests.support.browser import region, shoot_both
from tests.support.commands import refusal
from tests.support.crowd import send
from tests.support.given import edit, report, reported
from tests.support.servers import Member

expect.set_options(timeout=30_000)

PRIYA = "प्रिया"


def invite(page, name):
    page.get_by_label("Name", exact=True).fill(name)
    page.get_by_role("button", name="Make invite").click()


def invited(page, name):
    invite(page, name)
    expect(page.get_by_role("dialog").get_by_role("status")).to_contain_text(f"For {name}")
    return page.get_by_role("dialog").locator("pre").last.inner_text().split()[-1]


def works(server, url):
    asked = {"invite": url.partition("#")[2]}
    return httpx.post(f"{server.url}/v1/invitation", json=asked, trust_env=False).is_success


def members(team):
    return team.found("pods")[0]["members"]


def test_names_in_any_script_go_from_an_invite_to_a_lesson(server, team, origin, visit):
    page = visit(team.invite("Zoë"), reduced_motion="reduce")
    page.get_by_role("button", name="Invite", exact=True).click()
    pair = [Member(team, name, repo) for name, repo in zip((CURLY, PRIYA), origin.pair(), strict=True)]
    for member in pair:
        assert f"as {member.name}" in member.run("join", invited(page, member.name)).stdout
        member.repo.line(10, member.name), member.run("watch", "--once")
    invite(page, "O'Brien")
    expect(page.get_by_role("alert")).to_contain_text("That name is a teammate's")
    invite(page, "a/b")
    expect(page.get_by_role("alert")).to_contain_text("'a/b' cannot be a member's name: use up to 64 letters")
    shoot_both(page, "bad-name")
    invited(page, normalize("NFD", "Zoë"))
    page.keyboard.press("Escape")

    expect(region(page, "Story")).to_contain_text(f"{CURLY} and {PRIYA}")
    assert f"{CURLY} owns app.txt" in pair[1].run("accept", "--owner", "O'Brien").stdout
    pair[1].run("mute", "--teammate", normalize("NFD", "Zoë"))
    expect(region(page, "Lessons")).to_contain_text(f"{CURLY} owns app.txt")
    assert members(team) == [CURLY, "Zoë", PRIYA]
    shoot_both(page, "names")


def test_a_mistyped_member_goes_with_their_invite(server, team, visit):
    page, bob = visit(team.invite("alice"), reduced_motion="reduce"), team.api("bob")
    send(team, [reported(name, report(1, edit(10, name))) for name in ("alice", "bob")])
    page.get_by_role("button", name="Invite", exact=True).click()
    wrong, right = invited(page, "dnaa"), invited(page, "dana")
    expect(page.get_by_text("Not reporting: dana, dnaa")).to_be_visible()
    expect(region(page, "Unused invites").get_by_role("listitem")).to_have_count(2)
    shoot_both(page, "unused-invites")
    assert (bob.get("/v1/invites").json(), bob.delete("/v1/invites/dnaa").status_code) == ([], 404)

    page.get_by_role("button", name="Cancel the invite for dnaa").click()
    expect(page.locator("body")).not_to_contain_text("dnaa")
    assert (works(server, wrong), works(server, right)) == (False, True)
    assert "dnaa" not in bob.get("/v1/status").text
    assert bob.post("/v1/invites", json={"member": "dnaa"}).status_code == 201


def test_commands_cancel_invites_and_spare_whoever_has_joined(server, team, origin):
    alice, private = team.join("alice", origin.found().seed), server.mongo.podmate_private
    api = team.api("alice")
    urls = [api.post("/v1/invites", json={"member": name}).json()["url"] for name in ("alice", "late", PRIYA)]
    private.invites.delete_many({"pod": team.pod, "member": "late"})
    assert "late   no longer works" in alice.run("uninvite").stdout
    assert "no longer in the pod" in alice.run("uninvite", "late").stdout
    assert api.delete("/v1/invites/alice").json() == {"member": "alice", "removed": False}
    assert f"1 unused invite for {PRIYA}, who is" in server.run("invite", team.pod, PRIYA, "--cancel").stdout
    assert not any(works(server, url) for url in urls)
    assert "podmate revoke" in refusal("invite", team.pod, "alice", "--cancel", env=server.env)
    assert members(team) == ["alice"]

    # A namesake's going does not free the name of one who has yet to join.
    team.invite("bob"), team.invite("Bob")
    server.run("invite", team.pod, "Bob", "--cancel")
    assert api.post("/v1/invites", json={"member": "bob"}).status_code == 403


def test_a_revoked_member_is_no_warning_and_no_owner_and_a_paused_one_is_not_told_to_join(server, team, visit):
    page, bob, carol = visit(team.invite("bob"), reduced_motion="reduce"), team.api("bob"), team.api("carol")
    send(team, [signals.Invited("alice"), *(reported(name, report(1, edit(10, name))) for name in ("alice", "bob"))])
    card = team.found("interventions")[0]["id"]
    answer = signals.Answered("alice", card, "accepted", owner="carol")
    send(team, [answer])
    carol.post("/v1/tasks/start", json={"title": "Rewrite the importer"}).raise_for_status()
    carol.post("/v1/invites", json={"member": "guest"}).raise_for_status()
    owners = page.get_by_role("combobox", name="Owner").locator("option")
    expect(owners).to_have_count(4)
    expect(region(page, "Lessons")).to_contain_text("carol owns")

    server.run("revoke", team.pod, "carol")
    expect(owners).to_have_text(["alice", "bob"])
    for name in ("Lessons", "Working now", "Story"):
        expect(region(page, name)).not_to_contain_text("carol")
    expect(region(page, "Activity")).to_contain_text("Its owner has left the pod")
    assert bob.post("/v1/tasks/start", json={"title": "Rewrite the importer"}).json()["task"]["status"] == "started"
    assert bob.post("/v1/invites", json={"member": "carol"}).status_code == 403

    bob.post("/v1/pause", json={"seconds": 3600}).raise_for_status()
    expect(region(page, "Paused")).to_contain_text("podmate resume")
    expect(region(page, "How to join")).to_have_count(0)
    expect(region(page, "Story")).not_to_contain_text("interrupted no one")
    shoot_both(page, "paused")
    bob.delete("/v1/pause").raise_for_status()
    expect(region(page, "Paused")).to_have_count(0)
