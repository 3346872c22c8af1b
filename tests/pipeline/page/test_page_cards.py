"""Cards and lessons in Chromium: what the page shows is what is so, and what is sent."""

from msgspec.structs import replace
from playwright.sync_api import expect

from schemas import signals
from tests.rules.test_revisions import edits
from tests.support.browser import PHONE, region, settled, shoot
from tests.support.crowd import send
from tests.support.given import edit, report, reported
from tests.support.services.outside import TOKEN, GitHub

expect.set_options(timeout=30_000)

PATHS = [f"src/file{number:02}.py" for number in range(40)]


def start(team, visit, *members):
    send(team, [*map(signals.Invited, members)])
    return visit(team.invite("bob"), reduced_motion="reduce")


def works(member, seq, *files, **checkout):
    made = report(seq, *files, branch=member)
    return reported(member, replace(made, work=replace(made.work, checkout=replace(made.work.checkout, **checkout))))


def owners(team):
    return [(one["subject"]["path"], one["owner"], one["action"]) for one in team.found("lessons", status="active")]


def accept(page):
    page.get_by_role("button", name="Accept", exact=True).click()


def test_a_choice_covers_a_card_of_40_files_counts_once_and_is_forgotten_at_once(team, visit):
    page = start(team, visit, "alice", "bob", "carol")
    send(team, [works(name, 1, *(edit(10, name, path) for path in PATHS)) for name in ("alice", "bob")])
    expect(page.get_by_role("article")).to_contain_text("39 more files")
    expect(page.locator("[data-metric=interventions]")).to_contain_text("1Interventions")
    expect(page.get_by_text("0 dismissed, 1 waiting")).to_be_visible()
    page.get_by_role("combobox", name="Owner").select_option("carol")
    page.get_by_label("What works").select_option("hand_over")
    shoot(settled(page), "forty-files")
    accept(page)

    lesson = "carol owns src/file00.py. Next time: leave it to the owner. The same for 39 more files."
    for name in ("Lessons", "Story"):
        expect(region(page, name)).to_contain_text(lesson)
    expect(page.locator("[data-metric=accept_rate]")).to_contain_text("1 of 1 answer")
    expect(page.locator("[data-activity=outcome]")).to_contain_text(["the card for file00.py and 39 more files"])
    assert sorted(owners(team)) == [(path, "carol", "hand_over") for path in PATHS]
    shoot(settled(page), "forty-learned")

    # Another file's conflict leads the page, and the pod has still learned something.
    send(team, [signals.Configured(together_seconds=0)])
    send(team, [works(name, 2, *(edit(10, name, path) for path in ["new.py", *PATHS])) for name in ("alice", "bob")])
    expect(region(page, "Story")).to_contain_text(f"Nothing from this one so far. The latest lesson: {lesson}")
    page.get_by_role("button", name="Forget").click()
    expect(region(page, "Lessons")).to_contain_text("None yet")
    assert owners(team) == []


def test_the_owner_box_shows_what_accepting_teaches(team, visit):
    page = start(team, visit, "alice", "bob", "carol")
    box, card = page.get_by_role("combobox", name="Owner"), page.get_by_role("article")
    send(team, [signals.Configured(settle_seconds=0), *(works(name, 1, edit(10, name)) for name in ("alice", "bob"))])
    box.select_option("carol"), accept(page)
    expect(card).to_have_count(0)
    send(team, [works("bob", 2), works("bob", 3, edit(10, "again"))])
    expect(card).to_contain_text("Seen before: carol owns this file")
    expect(box).to_have_value("carol")

    # With a second file, the card has no one owner.
    send(team, [works("bob", 4), works("alice", 4, edit(10, "hers"), edit(1, "hers", "b.py"))])
    send(team, [works("bob", 5, edit(10, "again"), edit(1, "his", "b.py"))])
    expect(box.locator("option:checked")).to_have_text("Each file's own")
    shoot(settled(page), "each-its-own")
    page.get_by_role("button", name="Forget").click()
    expect(card).not_to_contain_text("een before")
    expect(box).to_have_value("alice")
    accept(page)
    expect(region(page, "Lessons")).to_contain_text("alice owns app.py")
    assert {owner for _, owner, _ in owners(team)} == {"alice"}


def test_a_three_way_conflict_is_one_story_and_one_row_for_each_answer(team, visit):
    page = start(team, visit, "alice", "bob", "carol")
    send(team, [works(name, 1, edit(10, name)) for name in ("alice", "bob", "carol")])
    expect(page.get_by_role("article")).to_contain_text("It also involves carol")
    hers = visit(team.invite("carol"), reduced_motion="reduce")
    accept(hers)
    expect(region(hers, "Lessons")).to_contain_text("alice owns app.py")
    # The other two have yet to answer their card, which says nothing that hers did not.
    expect(hers.get_by_role("article")).to_have_count(0)
    accept(page)
    expect(page.get_by_role("article")).to_have_count(0)
    send(team, [works("alice", 2, edit(10, "on"))])

    for words in ("alice, bob and carol are all working in app.py", "carol accepted", "alice owns app.py. Next time"):
        expect(region(page, "Story")).to_contain_text(words)
    expect(page.locator("[data-metric=accept_rate]")).to_contain_text("2 of 2 answers")
    rows = [row["label"] for row in team.found("activity")[0]["entries"]]
    assert len(rows) == len(set(rows))
    shoot(settled(page), "three-way")


def test_a_card_follows_the_facts_and_comes_back_when_its_dismissal_is_forgotten(team, visit):
    page = start(team, visit, "alice", "bob")
    card, others = page.get_by_role("article"), [edit(1, "his", "b.py"), edit(1, "his", "c\u202e.py")]
    hers = edits("alice", 10, 30), edit(1, "hers", "b.py"), edit(1, "hers", "c\u202e.py")
    send(team, [works("alice", 1, *hers), works("bob", 1, edits("bob", 10), *others)])
    expect(card).to_contain_text("2 more on this card")
    expect(card).to_contain_text("b.py and c\\u202e.py")
    send(team, [works("bob", 2, edits("bob", 10, below=5), others[0])])
    expect(card).to_contain_text("bob: line 15). Git will conflict. The same change collides in 1 more file: b.py.")
    assert "u202e" not in card.text_content()
    assert team.found("collisions", path="c\u202e.py")[0]["status"] == "settling"

    card.get_by_role("button", name="Dismiss").click()
    expect(card).to_have_count(0)
    page.get_by_role("button", name="Forget").click()
    expect(card).to_contain_text("1 more on this card")
    expect(region(page, "Story")).to_contain_text("Told them again, before the merge")
    accept(page)
    expect(card).to_have_count(0)
    send(team, [works("bob", 3, edits("bob", 10, 30, below=5), others[0])])
    expect(card).to_contain_text("bob: lines 15, 35")
    shoot(settled(page), "second-conflict")


def test_a_sync_pull_request_shows_why_it_failed_and_then_its_link(server, team, visit, outside):
    page, hub = start(team, visit, "alice", "bob"), outside(GitHub)
    pulls = region(page, "Sync pull requests")
    send(team, [works(name, 1, edit(10, name)) for name in ("alice", "bob")])
    page.get_by_label("What works").select_option("open_sync_pr"), accept(page)
    expect(pulls).to_contain_text("GitHub is not set up for shop")
    shoot(settled(page), "pull-failed")

    server.run("integrations", "add", "github", team.pod, "acme/shop", "--api", hub.url, stdin=TOKEN)
    pulls.get_by_role("button", name="Try again").click()
    expect(pulls.get_by_role("link")).to_have_attribute("href", "https://github.example/acme/shop/pull/1")
    expect(page.locator("[data-activity=outcome]")).to_have_count(1)
    page.set_viewport_size(PHONE), page.reload()
    expect(pulls).to_contain_text("Opened a draft pull request from bob into alice")
    assert page.evaluate("document.documentElement.scrollWidth") == PHONE["width"]
    shoot(page, "pull-opened")
    pulls.get_by_role("button", name="Hide").click()
    expect(pulls.get_by_role("link")).to_have_count(0)


def test_what_could_not_be_compared_is_never_shown_as_clear(team, visit):
    page = start(team, visit, "alice", "bob")
    story = region(page, "Story")
    send(team, [works("alice", 1, edit(10, "hers")), works("bob", 1, omitted=500)])
    expect(story).to_contain_text("No overlap was found, but 1 checkout has work that is not in its report.")
    expect(region(page, "Working now")).to_contain_text("500 changed files did not fit")
    shoot(page, "incomplete")
    send(team, [reported("bob", report(2, edit(1, "his", "b.py"), main=(edit(1, "landed", "b.py"),)))])
    expect(story).to_contain_text("Your work in b.py conflicts with the main branch.")

    # A conflict that can no longer be compared is not over.
    send(team, [works("bob", 3, edit(10, "his")), works("bob", 4, edit(10, "huge", form="unknown"))])
    expect(story).to_contain_text("whether git will conflict is unknown")
    for place in (story, page.locator("[data-metric=open_risk_paths]")):
        expect(place).to_contain_text("1 file could not be compared")
    shoot(settled(page), "uncompared")
    page.get_by_role("link", name="Pods").click()
    expect(region(page, team.pod)).to_contain_text("Open risk paths: 0, but 1 file could not be compared")
