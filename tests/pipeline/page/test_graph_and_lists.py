"""The graph shows every cause and says why, and each list that is cut can be opened."""

import re

from playwright.sync_api import expect

from schemas import signals
from tests.pipeline.page.test_card_in_hand import LAPTOP, conflicts, middle, pod_of_three
from tests.pipeline.page.test_page_cards import PATHS, works
from tests.support.browser import PHONE, overlapping_labels, region, settled, shoot
from tests.support.crowd import crowd, send
from tests.support.given import edit

expect.set_options(timeout=30_000)


def two_causes(team, paths):
    """carol's conflict with alice is the older, and then bob's one change conflicts in all of `paths`."""
    hers = [edit(10, "alice", path) for path in ("tax.py", *paths)]
    his = [edit(10, "bob", path) for path in paths]
    pod_of_three(team, works("alice", 1, *hers), works("carol", 1, edit(10, "carol", "tax.py")), works("bob", 1, *his))


def node(page, name):
    return region(page, "Graph").get_by_role("button", name=name, exact=True)


def test_one_cause_is_one_node_that_opens_and_its_reason_is_in_view(team, visit):
    two_causes(team, PATHS)
    page = visit(team.invite("bob"), reduced_motion="reduce")
    panel, collisions = region(page, "Selected node"), page.locator("[data-node=collision]")
    for viewport in (LAPTOP, PHONE):
        page.set_viewport_size(viewport), page.reload()
        expect(collisions).to_have_count(2), expect(node(page, "collision: alice and carol in tax.py")).to_be_visible()
        node(page, "collision: alice and bob in 40 files").click()
        expect(panel.get_by_text("One card tells of 40 files")).to_be_in_viewport(ratio=1)
        shoot(settled(page), f"cause-{viewport['width']}")

        panel.get_by_role("button", name="Show 34 more").click()
        panel.get_by_role("button", name="alice and bob in src/file39.py").click()
        expect(panel.get_by_text("both working in src/file39.py")).to_be_in_viewport(ratio=1)
        expect(node(page, "collision: alice and bob in src/file39.py")).to_have_attribute("aria-pressed", "true")
        expect(collisions).to_have_count(3)
        assert overlapping_labels(settled(page)) == []
        shoot(page, f"cause-part-{viewport['width']}")

        region(page, "Activity").get_by_role("button", name="overlap in tax.py").click()
        expect(panel.get_by_text("both working in tax.py")).to_be_in_viewport(ratio=1)

    # Programs still get a node for each file, and the other risk among the highlighted ones.
    api = team.api("bob")
    graph = api.get("/v1/graph").json()
    (cause,) = graph["causes"]
    parts = [one.get("partOf") for one in graph["nodes"] if one["kind"] == "collision"]
    assert sorted(parts, key=bool) == [None, *[cause["id"]] * 40]
    assert "alice and carol in tax.py" in [one["name"] for one in api.get("/v1/graph?mode=risk").json()["nodes"]]


def test_a_cause_too_large_for_the_graph_hides_no_risk_and_its_files_can_be_listed(team, visit):
    two_causes(team, [f"src/file{number:03}.py" for number in range(120)])
    page = visit(team.invite("bob"), LAPTOP, reduced_motion="reduce")
    expect(node(page, "collision: alice and carol in tax.py")).to_be_visible()
    # The card's first file is drawn, whether or not it is among the hundred.
    expect(node(page, re.compile(r"^collision: alice and bob in 10[01]\+ files$"))).to_be_visible()

    card = page.get_by_role("article")
    card.get_by_text("119 more on this card").click()
    card.get_by_role("button", name="Load 69 more").click()
    expect(card.get_by_role("listitem")).to_have_count(119)
    # The long lists go on following the pod.
    send(team, [works("bob", 2, *(edit(10, "bob", f"src/file{number:03}.py") for number in range(60)))])
    expect(card.get_by_role("listitem")).to_have_count(59)
    region(page, "Working now").get_by_text("+59 on bob").click()
    expect(region(page, "Working now").locator("details[open] li")).to_have_count(60)


def test_risks_members_and_activity_that_do_not_fit_can_be_opened(team, visit):
    crowd(team, 12, 24)
    page = settled(visit(team.invite("engineer-00"), LAPTOP, reduced_motion="reduce"))
    expect(page.locator("[data-node=collision]")).to_have_count(3)
    page.get_by_role("button", name="Show all 6 paths").click()
    expect(page.locator("[data-node=collision]")).to_have_count(6)
    region(page, "Working now").get_by_role("button", name="Show 8 more").click()
    expect(region(page, "Working now")).to_contain_text("engineer-11")
    kept = len(team.found("activity")[0]["entries"])
    region(page, "Activity").get_by_role("button", name=f"Load {kept - 10} more").click()
    expect(page.locator("[data-activity]")).to_have_count(kept)
    assert overlapping_labels(settled(page)) == []
    shoot(page, "opened-lists")


def test_cards_and_lessons_past_the_first_fifty_load_and_lessons_have_an_order(team, visit):
    paths = [f"file{number}.py" for number in range(52)]
    pod_of_three(team, conflicts(1, *paths)[0], *(conflicts(count, *paths[:count])[1] for count in range(1, 53)))
    page = visit(team.invite("bob"), LAPTOP, reduced_motion="reduce")
    page.get_by_role("button", name="Show 49 more waiting").click()
    region(page, "Interventions").get_by_role("button", name="Load 2 more").click()
    expect(page.get_by_role("article")).to_have_count(52)

    page.goto("about:blank")
    cards = {card["path"]: card["id"] for card in team.found("interventions")}
    send(team, [signals.Answered("bob", cards[path], "accepted") for path in paths])
    page.go_back()
    lessons = region(page, "Lessons")
    expect(lessons.get_by_role("listitem")).to_contain_text(paths[:-5:-1])
    lessons.get_by_role("button", name="Show 46 more").click()
    lessons.get_by_role("button", name="Load 2 older").click()
    expect(lessons.get_by_role("listitem")).to_contain_text(paths[::-1])
    lessons.get_by_role("radio", name="By file").click()
    expect(lessons.get_by_role("listitem")).to_contain_text(paths)


def test_arrow_keys_move_the_way_they_point(team, visit):
    crowd(team, 6, 12)
    page = settled(visit(team.invite("engineer-00"), LAPTOP, reduced_motion="reduce"))
    focused = page.locator("[data-node]:focus")
    page.locator("[data-node=engineer]").first.focus()

    def walk(key, axis, sign):
        kinds = []
        while True:
            before = focused.get_attribute("aria-label"), middle(focused)
            page.keyboard.press(key)
            if focused.get_attribute("aria-label") == before[0]:
                return kinds
            assert sign * (middle(focused)[axis] - before[1][axis]) > 0
            kinds.append(focused.get_attribute("data-node"))

    region(page, "Graph").scroll_into_view_if_needed()
    assert walk("ArrowRight", 0, 1) == ["file", "collision", "intervention"]
    walk("ArrowUp", 1, -1)
    assert walk("ArrowLeft", 0, -1)[-1] == "engineer"
    assert set(walk("ArrowUp", 1, -1)) <= {"engineer"}
    assert walk("ArrowDown", 1, 1) == ["engineer"] * 5
