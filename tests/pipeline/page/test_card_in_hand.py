"""A card that someone is answering stays where it is, and a click never answers another."""

from playwright.sync_api import expect

from schemas import signals
from tests.pipeline.page.test_page_cards import PATHS, accept, owners, works
from tests.support.browser import PHONE, region, shoot
from tests.support.crowd import send
from tests.support.given import edit

expect.set_options(timeout=30_000)

LAPTOP = {"width": 1280, "height": 800}


def pod_of_three(team, *reports):
    settings = signals.Configured(together_seconds=0, settle_seconds=0)
    send(team, [*map(signals.Invited, ("alice", "bob", "carol")), settings, *reports])


def conflicts(seq, *paths):
    return [works(name, seq, *(edit(10, name, path) for path in paths)) for name in ("alice", "bob")]


def middle(control):
    box = control.bounding_box()
    return round(box["x"] + box["width"] / 2), round(box["y"] + box["height"] / 2)


def answers(team):
    return sorted((one["path"], one["answer"]) for one in team.found("outcomes"))


def test_a_worse_card_waits_behind_the_one_being_answered(team, visit):
    hers, his = edit(10, "hers", "mild.py", "total"), edit(14, "his", "mild.py", "total")
    pod_of_three(team, works("alice", 1, hers), works("bob", 1, his))
    page = visit(team.invite("bob"), LAPTOP, reduced_motion="reduce")
    card, owner = page.get_by_role("article"), page.get_by_role("combobox", name="Owner")
    button = page.get_by_role("button", name="Accept", exact=True)
    owner.select_option("carol"), owner.focus(), button.hover(), expect(button).to_be_enabled()
    aimed, story = middle(button), region(page, "Story").bounding_box()["height"]

    # Its long name makes the story above the card grow, and then shrink.
    worse = "src/" + "deeply/nested/" * 12 + "worse.py"
    send(team, [works("alice", 2, hers, edit(1, "hers", worse)), works("bob", 2, his, edit(1, "his", worse))])
    expect(region(page, "Interventions")).to_contain_text("Show 1 more waiting1 critical")
    assert region(page, "Story").bounding_box()["height"] > story
    assert middle(button) == aimed
    expect(card).to_contain_text("mild.py"), expect(owner).to_be_focused(), expect(owner).to_have_value("carol")
    shoot(page, "card-held")
    page.mouse.wheel(0, -500)
    page.wait_for_function("() => scrollY === 0")
    button.hover()
    aimed = middle(button)
    send(team, [works("bob", 3, his)])
    expect(region(page, "Story")).to_contain_text("mild.py")
    assert middle(button) == aimed

    page.mouse.click(*aimed)
    expect(region(page, "Lessons")).to_contain_text("carol owns mild.py")

    # Another arrangement is the user's own doing, and leaves no gap.
    page.set_viewport_size(PHONE)
    expect(page.locator("main section").first).to_have_attribute("aria-label", "Interventions")
    page.set_viewport_size(LAPTOP)
    expect(page.locator("main section").first).to_have_attribute("aria-label", "Story")
    expect(region(page, "Story")).to_be_in_viewport(), expect(region(page, "Graph")).to_be_in_viewport()


def test_my_card_does_not_wait_behind_a_teammates(team, visit):
    pod_of_three(team, *conflicts(1, "a.py"))
    cards = visit(team.invite("carol"), reduced_motion="reduce").get_by_role("article")
    expect(cards).to_contain_text("a.py")
    send(team, [conflicts(2, "a.py", "b.py")[0], works("carol", 1, edit(10, "carol", "b.py"))])
    expect(cards).to_contain_text(["alice and bob changed", "alice and carol changed"])


def test_a_click_meant_for_a_card_that_has_gone_answers_no_other(team, visit):
    pod_of_three(team, *conflicts(1, "a.py"), *conflicts(2, "a.py", "b.py"), *conflicts(3, "a.py", "b.py", "c.py"))
    page = visit(team.invite("bob"), LAPTOP, reduced_motion="reduce")
    page.clock.install()
    cards = page.get_by_role("article")
    dismiss = cards.get_by_role("button", name="Dismiss")
    expect(cards).to_contain_text("a.py"), expect(dismiss).to_be_enabled()
    dismiss.hover()
    aimed = middle(dismiss)
    send(team, conflicts(4, "b.py", "c.py"))
    expect(cards).to_contain_text("b.py")
    page.clock.run_for(10_000)
    expect(page.locator("[data-receipt]")).to_contain_text("This card has closed")
    page.mouse.click(*aimed)
    shoot(page, "card-closed")

    # With the pointer away the receipt is cleared, and the card that moves up takes no click at first.
    page.mouse.move(0, 0)
    page.get_by_role("heading", level=1).click()
    page.clock.pause_at(page.evaluate("Date.now() / 1000 + 1"))
    while page.locator("[data-receipt]").count():
        page.clock.run_for(300)
    page.mouse.click(*middle(dismiss))
    page.clock.resume()
    expect(dismiss).to_be_enabled()
    assert answers(team) == []

    # Nor does the second half of a slow double click reach the next card.
    aimed = middle(dismiss)
    page.mouse.click(*aimed)
    expect(cards).to_contain_text("c.py"), expect(dismiss).to_be_enabled()
    page.mouse.click(*aimed)
    expect(region(page, "Lessons")).to_contain_text("Stay quiet about b.py")
    assert answers(team) == [("b.py", "dismissed")]


def test_an_answer_can_be_changed_at_once_and_after_a_reload(team, visit):
    pod_of_three(team, *conflicts(1, "a.py"))
    page = visit(team.invite("bob"), PHONE, reduced_motion="reduce")
    receipt, change = page.locator("[data-receipt]"), page.get_by_role("button", name="Change answer")
    page.get_by_role("button", name="Dismiss", exact=True).click()
    expect(receipt).to_contain_text("You dismissed this card")
    shoot(page, "card-answered")
    change.click()
    page.get_by_role("combobox", name="Owner").select_option("carol"), accept(page)
    expect(receipt).to_contain_text("You accepted this card")
    assert (answers(team), owners(team)) == ([("a.py", "accepted")], [("a.py", "carol", "ping_teammate")])

    page.reload()
    page.get_by_role("button", name="Show 1 answered").click(), change.click()
    expect(page.get_by_role("combobox", name="Owner")).to_have_value("carol")
    page.get_by_role("button", name="Keep my answer").click()
    expect(receipt).to_contain_text("You accepted this card")


def test_opening_a_long_card_leaves_its_buttons_in_place(team, visit):
    pod_of_three(team, *conflicts(1, *PATHS))
    page = visit(team.invite("bob"), reduced_motion="reduce")
    button, more = page.get_by_role("button", name="Accept", exact=True), page.get_by_text("39 more on this card")
    for viewport in (LAPTOP, PHONE):
        page.set_viewport_size(viewport), page.reload()
        before = middle(button)
        more.click()
        expect(page.get_by_text("src/file39.py: alice and bob")).to_be_visible()
        expect(button).to_be_in_viewport(ratio=1)
        assert middle(button) == before
        shoot(page, f"card-opened-{viewport['width']}")
