"""The Team memory page in headless Chromium and Firefox, against the real stack."""

import re
import signal

import pytest
from playwright.sync_api import expect

from podmate.settings import SELF
from schemas import signals
from schemas.domain.screens import Observation
from tests.support.browser import DESKTOP, PHONE, in_each_browser, overlapping_labels, region, settled, shoot, sign_in
from tests.support.commands import Background, wait_for
from tests.support.crowd import crowd, send
from tests.support.given import edit, hashed, report, reported
from tests.support.repos import numbered
from tests.support.servers import Member, Team

expect.set_options(timeout=30_000)

# Headless Chromium has no voices. This one speaks each line until the test calls its `onend`.
VOICE = "window.lines = []; speechSynthesis.speak = (line) => lines.push(line);"


def animations(page):
    return set(page.evaluate("document.getAnimations().map(animation => animation.animationName)"))


@in_each_browser
def test_the_story_from_two_edits_to_a_lesson(server, team, origin, visit):
    origin.url = origin.folder / "shop.git"
    origin.found({"checkout.py": numbered(), "emails.py": numbered(), "tax.py": numbered()})
    work = {"alice": "shipping-rates", "bob": "receipts", "carol": "vat"}
    alice, bob, carol = (team.join(name, origin.clone(name).branch(branch)) for name, branch in work.items())
    page = visit(team.invite("bob"))
    step, graph = page.locator("[aria-current=step] h3"), region(page, "Graph")
    expect(region(page, "How to join")).to_contain_text("No one is sharing work yet")
    assert "#" not in page.url
    shoot(page, "empty")

    # They work in one repository, and one has unpushed changes.
    alice.watch(), bob.watch(), carol.watch()
    expect(step).to_have_text("Observe")
    alice.repo.line(17, "hers", "checkout.py"), carol.repo.line(3, "vat", "tax.py")
    expect(region(page, "Working now")).to_contain_text("checkout.py on shipping-rates")

    # Podmate observes the overlap: a collision appears and pulses, and then its intervention.
    bob.repo.line(17, "his", "checkout.py").line(2, "his", "emails.py")
    expect(graph.locator("[data-node=collision] .ripple")).to_have_count(1)
    expect(graph.locator("[data-node=intervention]")).to_have_count(1)
    expect(page.get_by_role("article")).to_contain_text("alice and bob changed the same lines of checkout.py")
    expect(step).to_have_text("Predict")
    expect(graph.locator("[data-edge=learned_from]")).to_have_count(0)
    assert "ripple" in animations(page)
    shoot(settled(page), "collision")

    # The team accepts: the outcome is in the stream, the learned edge flows, and the loop reaches Adapt.
    page.get_by_label("What works").select_option("open_sync_pr")
    page.get_by_role("button", name="Accept", exact=True).click()
    expect(page.locator("[data-activity=outcome]")).to_contain_text("bob accepted")
    expect(graph.locator("[data-edge=learned_from]")).to_have_count(1)
    expect(step).to_have_text("Adapt")
    expect(region(page, "Story")).to_contain_text("alice owns checkout.py. Next time: open a sync PR")
    expect(page.get_by_role("article")).to_have_count(0)
    assert "flow" in animations(page)
    assert overlapping_labels(settled(page)) == []
    shoot(page, "learned")

    page.reload()
    expect(page.locator("[data-metric=learned_owners]")).to_contain_text("1Learned owners")
    page.get_by_role("button", name="Forget").click()
    expect(graph.locator("[data-edge=learned_from]")).to_have_count(0)


@pytest.mark.parametrize(("engineers", "files"), [(3, 12), pytest.param(30, 300, marks=pytest.mark.long)])
def test_no_labels_overlap_in_the_default_view(team, visit, engineers, files):
    crowd(team, engineers, files)
    for name, viewport in (("desktop", DESKTOP), ("laptop", {"width": 1100, "height": 700}), ("phone", PHONE)):
        page = settled(visit(team.invite("engineer-00"), viewport))
        shoot(page, f"{engineers}-{name}")
        expect(page.get_by_role("radio", name="Risk path")).to_be_checked()
        # Hiding labels would be a cheap way to pass.
        highlighted = page.locator("[data-focus=true]").count()
        assert page.locator("[data-label]").count() >= highlighted >= 5
        assert overlapping_labels(page) == []
        assert page.evaluate("document.documentElement.scrollWidth") == viewport["width"]
        assert (region(page, "Activity").bounding_box()["y"] < region(page, "Graph").bounding_box()["y"]) == (
            name == "phone"
        )
        if name == "desktop":
            for mode in ("Learning edges", "Whole graph"):
                page.get_by_role("radio", name=mode).click()
                assert overlapping_labels(settled(page)) == []
                shoot(page, f"{engineers}-{mode.split()[0].lower()}")
            assert page.locator("[data-node]").count() == len(team.found("graph_nodes"))
            page.set_viewport_size(PHONE)
            wait_for(lambda page=page: page.locator("main > div > [aria-label=Graph]").count())
            expect(page.get_by_role("radio", name="Whole graph")).to_be_checked()


@in_each_browser
def test_nodes_can_be_dragged_and_everything_works_by_keyboard(team, visit):
    crowd(team, 2, 4)
    page = settled(visit(team.invite("engineer-00"), reduced_motion="reduce"))
    assert animations(page) == set()
    node = page.locator("[data-node=file][data-focus=true]")
    # Hovering may scroll.
    node.hover()
    before = node.bounding_box()
    page.mouse.down()
    page.mouse.move(before["x"] + before["width"] / 2 + 40, before["y"] + before["height"] / 2 + 90, steps=4)
    page.mouse.up(), page.mouse.move(0, 0)
    assert round(node.bounding_box()["y"] - before["y"]) == 90

    page.get_by_role("radio", name="Risk path").focus()
    page.keyboard.press("ArrowRight")
    expect(page.get_by_role("radio", name="Learning edges")).to_be_focused()
    page.keyboard.press("Space")
    expect(page.get_by_role("radio", name="Learning edges")).to_be_checked()
    page.keyboard.press("Tab")
    explained = set()
    for _ in range(page.locator("[data-node]").count()):
        page.keyboard.press("Enter")
        explained.add(region(page, "Selected node").inner_text())
        page.keyboard.press("PageDown")
    assert len(explained) == len(team.found("graph_nodes"))
    assert any("since engineer-01 accepted the card" in text for text in explained)
    page.keyboard.press("Escape")
    expect(region(page, "Selected node")).to_contain_text("Select a node")
    page.keyboard.press("Enter")
    shoot(page, "selected")
    dismiss = page.get_by_role("button", name="Dismiss", exact=True)
    expect(dismiss).to_be_enabled()
    dismiss.focus(), page.keyboard.press("Enter")
    expect(region(page, "Lessons")).to_contain_text("Stay quiet about")
    expect(region(page, "Interventions")).to_be_focused()


@in_each_browser
def test_names_and_paths_are_only_ever_text(team, visit):
    path, branch = "src/\"'&amp;{x}" + "long" * 60 + ".py", '"><img src=x onerror=alert(1)>'
    edits = [[edit(1, name, path), edit(1, name, "<script>alert(1)</script>")] for name in ("hers", "his")]
    send(team, [signals.Invited(name) for name in ("o'neil", "bob")])
    send(
        team,
        [
            reported(name, report(1, *files, branch=branch))
            for name, files in zip(("o'neil", "bob"), edits, strict=True)
        ],
    )
    page = settled(visit(team.invite("bob"), PHONE))
    page.get_by_text("1 more on this card").click()
    for text in (path, "<script>alert(1)</script>"):
        expect(region(page, "Interventions")).to_contain_text(text)
    expect(region(page, "Working now")).to_contain_text(branch)
    assert page.locator("main img, main script").count() == 0
    assert page.evaluate("document.documentElement.scrollWidth") == PHONE["width"]


@in_each_browser
def test_it_resumes_after_a_disconnect_and_signs_out_when_revoked(server, team, visit):
    crowd(team, 2, 4)
    page = settled(visit(team.invite("engineer-00")))
    connection = page.get_by_role("status", name="Connection")
    expect(connection).to_contain_text("Live")
    server.signal("gateway", signal.SIGKILL)
    expect(connection).to_contain_text("Offline")
    expect(page.locator("[data-node=collision]")).to_have_count(1)
    shoot(page, "offline")
    send(team, [reported("engineer-01", report(2, edit(1, "x", "while_away.py")))])
    expect(region(page, "Activity")).to_contain_text("while_away.py")
    expect(connection).to_contain_text("Live")

    server.run("revoke", team.pod, "engineer-00")
    expect(page.get_by_text("was revoked")).to_be_visible()
    expect(page.locator("[data-node]")).to_have_count(0)


@in_each_browser
def test_signing_in_inviting_and_the_pod_list(server, team, origin, visit, tmp_path):
    page = visit(server.url)
    expect(page.get_by_text("You are signed out")).to_be_visible()
    shoot(page, "signed-out")
    page.goto(f"{server.url}/join#wrong")
    expect(page.get_by_text("unknown, used or expired")).to_be_visible()
    page.route("**/v1/live", lambda route: None)
    sign_in(page, team.invite("alice"))
    expect(page.get_by_text("Loading…")).to_be_visible()
    page.unroute_all(behavior="ignoreErrors"), page.reload()

    page.get_by_role("button", name="Invite").click()
    page.get_by_label("Name").fill("dana"), page.keyboard.press("Enter")
    url = page.get_by_role("dialog").locator("pre").inner_text().split()[-1]
    shoot(page, "invite")
    dana = Member(team, "dana", origin.found().seed)
    assert "as dana" in dana.run("join", url).stdout
    hers, link = visit(server.url), dana.run("page").stdout.strip()
    hers.goto(link)
    expect(hers.get_by_text(f"Sign in to {team.pod}")).to_be_visible()
    expect(hers.locator("body")).not_to_contain_text("Install Podmate")
    shoot(hers, "own-link")
    sign_in(hers, link)
    expect(region(hers, "How to join")).to_be_visible()

    other = Team(server, tmp_path)
    sign_in(page, other.invite("alice"))
    page.get_by_role("link", name="Pods").click()
    expect(page.get_by_role("heading", level=2)).to_have_text([team.pod, other.pod])
    expect(region(page, team.pod)).to_contain_text("Learned owners: 0")
    shoot(page, "pods")
    region(page, other.pod).get_by_role("button", name="Sign out").click()
    expect(page.get_by_role("heading", level=2)).to_have_text([team.pod])
    wait_for(lambda: "revoked" in server.run("devices", other.pod).stdout)


def test_a_replay_plays_on_the_page_and_says_so(server, team, visit, tmp_path):
    crowd(team, 2, 4)
    (tmp_path / "recording").write_text(server.run("export", team.pod).stdout)
    slowly = ("--speed", "0.0001", "--max-gap", "2")
    team.running.append(Background(tmp_path, *SELF, "replay", str(tmp_path / "recording"), *slowly, env=server.env))
    page = visit(server.url)
    page.goto(wait_for(lambda: re.search(r"Watch it at (\S+)\n", team.running[-1].err))[1])
    expect(page.get_by_text("Replay of a recording")).to_be_visible()
    expect(page.get_by_role("article")).to_contain_text("Git will conflict")
    shoot(page, "replay")
    expect(page.locator("[data-edge=learned_from]")).to_have_count(1)
    expect(page.get_by_role("button", name=re.compile("^(Accept|Invite|Forget)"))).to_have_count(0)


def seen(member, mode, **fields):
    return signals.Observed(member, hashed(member), Observation(mode, **fields))


def test_screens_and_tasks_are_shown_with_their_cards(team, visit):
    alice, bob = team.api("alice"), team.api("bob")
    hers = report(1, edit(1, "hers", "voice/livekit.py"), edit(1, "hers", "shop/checkout.py", "total"))
    send(team, [signals.Invited("carol"), reported("alice", hers), seen("carol", "other")])
    page = visit(team.invite("alice"), reduced_motion="reduce")
    cards, working = page.get_by_role("article"), region(page, "Working now")
    expect(working).to_contain_text("Nothing that Podmate reads")

    send(team, [seen("bob", "research", topic="LiveKit Agents", source="docs.livekit.io")])
    expect(cards).to_contain_text("🤝 researchbob is researching LiveKit Agents (docs.livekit.io) while alice edits")
    send(team, [seen("carol", "editing", file="shop/checkout.py", symbol="total", unsaved=True)])
    alice.post("/v1/tasks/start", json={"title": "Let customers reset a forgotten password"}).raise_for_status()
    bob.post("/v1/tasks/start", json={"title": "Reset forgotten password for customers"}).raise_for_status()
    page.get_by_role("button", name="Show 2 more").click()
    for text in ("Reading LiveKit Agents (docs.livekit.io)", "shop/checkout.py, in total (unsaved)", "held Reset"):
        expect(working).to_contain_text(text)
    expect(cards.filter(has_text="open on a screen")).to_contain_text("checkout.py")
    expect(cards.filter(has_text="Reset forgotten password")).to_have_count(1)
    # Only a file has an owner to learn.
    expect(page.get_by_label("Owner", exact=True)).to_have_count(0)
    for name, viewport, drawn in (("phone", PHONE, 2), ("desktop", DESKTOP, 3)):
        page.set_viewport_size(viewport)
        expect(page.locator("[data-node=collision]")).to_have_count(drawn)
        expect(cards).to_have_count(3)
        assert overlapping_labels(settled(page)) == []
        assert page.evaluate("document.documentElement.scrollWidth") == viewport["width"]
        shoot(page, f"screens-{name}")

    cards.filter(has_text="is researching").get_by_role("button", name="Dismiss").click()
    expect(region(page, "Lessons")).to_contain_text("Stay quiet about")
    expect(cards).to_have_count(2)
    page.get_by_role("button", name="Share my screen").click()
    expect(page.get_by_role("dialog")).to_contain_text(re.compile("no LiveKit room.*podmate screen"))
    shoot(page, "no-room")


def test_without_a_room_the_page_speaks_each_card_once_and_in_turn(team, visit):
    def conflict(*paths):
        send(team, [reported(name, report(len(paths), *(edit(1, name, path) for path in paths))) for name in pair])

    def spoken(count):
        wait_for(lambda: len(lines()) >= count)
        page.wait_for_timeout(1000)
        return [re.search(r"changing (\w+)", line)[1] for line in lines()]

    pair = ("alice", "bob")
    send(team, [signals.Invited("alice"), signals.Invited("bob")])
    team.apart()
    page = visit(team.invite("alice"))
    expect(region(page, "How to join")).to_be_visible()
    page.context.add_init_script(VOICE), page.reload()
    tabs = [page, page.context.new_page()]
    tabs[1].goto(page.url)
    lines = lambda: sorted(text for tab in tabs for text in tab.evaluate("lines.map(line => line.text)"))  # noqa: E731
    finish = lambda: [tab.evaluate("lines.at(-1)?.onend()") for tab in tabs]  # noqa: E731
    for tab in tabs:
        expect(tab.get_by_role("button", name="Sound on", exact=True)).to_be_visible()
        region(tab, "How to join").get_by_role("heading").click()
        expect(tab.get_by_role("button", name="Sound on", exact=True)).to_be_visible()

    conflict("cart.py")
    assert spoken(1) == ["cart"]
    conflict("cart.py", "emails.py")
    expect(page.get_by_role("button", name="Show 1 more")).to_be_visible()
    assert spoken(1) == ["cart"]
    finish()
    assert spoken(2) == ["cart", "emails"]
    finish()

    # Muting holds for every tab, and leaves the line unspoken. A reload repeats nothing.
    page.get_by_role("button", name="Sound on", exact=True).click()
    expect(tabs[1].get_by_role("button", name="Sound off")).to_be_visible()
    conflict("cart.py", "emails.py", "tax.py")
    for tab in tabs:
        tab.reload()
        expect(tab.get_by_role("button", name="Show 2 more")).to_be_visible()
    assert spoken(0) == []
    page.get_by_role("button", name="Sound off").click()
    assert spoken(1) == ["tax"]


def test_one_cause_is_one_card_and_a_silent_teammate_is_not_shown_as_clear(team, origin, visit):
    paths = ("app.txt", "b.txt", "c.txt")
    origin.found(dict.fromkeys(paths, numbered()))
    alice, bob, carol = (team.join(name, origin.clone(name).branch(name)) for name in ("alice", "bob", "carol"))
    bob.repo.line(30, "for later").commit().branch("reformat", "main")
    for member in (alice, bob):
        for path in paths:
            member.repo.line(10, member.name, path)
        member.run("watch", "--once")
    carol.run("pause")
    page = settled(visit(team.invite("alice"), reduced_motion="reduce"))

    card, working = page.get_by_role("article"), region(page, "Working now")
    card.get_by_text("2 more on this card").click()
    expect(card).to_contain_text("c.txt: alice and bob")
    expect(page.get_by_text("more waiting")).to_have_count(0)
    for words in ("carol has paused sharing", "origin/main fetched within the hour", "Parked: bob"):
        expect(working).to_contain_text(words)
    shoot(page, "one-cause")

    card.get_by_role("button", name="Dismiss").click()
    expect(card).to_have_count(0)
    assert len(team.found("outcomes")) == len(paths)
