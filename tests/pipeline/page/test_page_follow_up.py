"""After the card, on the page: the plan, the updates and the report."""

import re

from msgspec.structs import replace
from playwright.sync_api import expect

from schemas import signals
from schemas.domain.work import Stop
from tests.pipeline.page.test_card_in_hand import LAPTOP, conflicts, pod_of_three
from tests.pipeline.page.test_page_cards import works
from tests.support.browser import PHONE, in_each_browser, region, shoot
from tests.support.commands import wait_for
from tests.support.crowd import send
from tests.support.given import START, edit

expect.set_options(timeout=30_000)


def stopped(report, *paths):
    stop = Stop("ab", "rebase", START, paths, resolved=True)
    return replace(report, report=replace(report.report, work=replace(report.report.work, stops=(stop,))))


@in_each_browser
def test_a_plan_made_on_one_page_reaches_the_other_and_the_report_says_how_it_ended(team, visit):
    pod_of_three(team, *conflicts(1, "app.py"))
    hers, his = visit(team.invite("alice"), PHONE), visit(team.invite("bob"), LAPTOP)
    expect(his.get_by_role("article")).to_contain_text("Accepting also teaches that alice owns this file.")
    expect(his.get_by_role("combobox", name="Goes first")).to_have_value("alice")
    his.get_by_role("combobox", name="Goes first").select_option("bob")
    his.get_by_role("textbox", name="Note for the other side").press_sequentially("<b>urgent</b> fix")
    shoot(his, "plan-form")
    his.get_by_role("button", name="Accept", exact=True).click()

    expect(region(hers, "Plans and updates")).to_contain_text(
        'bob goes first, then alice rebases. Note: "<b>urgent</b> fix"'
    )
    expect(hers.get_by_role("combobox", name="Goes first")).to_have_value("bob")
    expect(region(his, "Plans and updates")).to_contain_text("In app.py, bob goes first")
    shoot(hers, "plan-heard-phone")
    hers.get_by_role("combobox", name="Goes first").select_option("alice")
    hers.get_by_role("button", name="Accept", exact=True).click()
    expect(region(his, "Plans and updates")).to_contain_text("In app.py, alice goes first")
    expect(region(hers, "Plans and updates")).not_to_contain_text("bob goes first")

    send(team, [works("alice", 2), signals.TimerDue()])
    expect(region(his, "Plans and updates")).to_contain_text("alice has withdrawn the change to app.py")
    expect(region(his, "Activity")).to_contain_text("Work was dropped that collided in app.py")
    shoot(his, "update-cleared")

    his.get_by_role("button", name="Report").click()
    endings = his.get_by_role("list", name="Endings")
    expect(endings).to_contain_text("1Abandoned")
    send(team, conflicts(3, "cart.py"))
    wait_for(lambda: team.found("interventions", path="cart.py"))
    send(team, [stopped(works("bob", 4, edit(30, "moved", "cart.py")), "cart.py", "setup.cfg")])
    expect(endings).to_contain_text("1Resolved in a merge")
    expect(region(his, "Missed conflicts")).to_contain_text("setup.cfg in a rebase")
    expect(region(his, "By day").get_by_role("listitem").last).to_have_accessible_name(
        re.compile("1 resolved in a merge, 1 abandoned, 1 missed")
    )
    assert not re.search("alice|bob", his.locator("main").inner_text())
    shoot(his, "report")
    hers.get_by_role("button", name="Report").click()
    hers.get_by_role("radio", name="Day").click()
    expect(region(hers, "By hour")).to_be_visible()
    shoot(hers, "report-phone")
