"""The same change on the page: a weak likeness, a card that says so, and keeping one side."""

from msgspec.structs import replace
from playwright.sync_api import expect

from schemas.domain.sketches import PLACES, WORDS, Sketch, as_bits
from tests.pipeline.page.test_card_in_hand import LAPTOP, pod_of_three
from tests.pipeline.page.test_page_cards import works
from tests.support.browser import PHONE, region, shoot
from tests.support.commands import wait_for
from tests.support.crowd import send
from tests.support.given import edit

expect.set_options(timeout=30_000)


def sketched(member, seq, line, words, places=()):
    bits = sum(1 << row.start + one for row, some in ((WORDS, words), (PLACES, places)) for one in some)
    sent = works(member, seq, edit(line, member, "cart.py"))
    return replace(sent, report=replace(sent.report, work=replace(sent.report.work, sketch=Sketch(as_bits(bits)))))


def test_a_weak_likeness_is_listed_and_on_a_card_one_side_can_be_kept_or_the_two_called_distinct(team, visit):
    pod_of_three(team, sketched("alice", 1, 10, range(20), range(9)), sketched("bob", 1, 30, range(5, 25)))
    his = visit(team.invite("bob"), LAPTOP)
    expect(region(his, "Perhaps the same change")).to_contain_text("alice and bob, in cart.py. They look like")
    expect(his.get_by_role("article")).to_have_count(0)
    shoot(his, "alike-weak")

    send(team, [sketched("bob", 2, 10, range(5, 25), range(9))])
    expect(his.get_by_role("article")).to_contain_text("Git will conflict. They look like the same change")
    expect(region(his, "Perhaps the same change")).to_have_count(0)
    his.get_by_role("combobox", name="The same change?").select_option(label="Yes, keep that from alice")
    shoot(his, "alike-card")
    his.get_by_role("button", name="Accept", exact=True).click()
    expect(region(his, "Plans and updates")).to_contain_text("the change from alice is kept, and that from bob is")

    hers = visit(team.invite("alice"), PHONE)
    expect(hers.get_by_role("article")).to_contain_text("They are the same change")
    shoot(hers, "alike-kept-phone")
    hers.get_by_role("combobox", name="The same change?").select_option("distinct")
    hers.get_by_role("button", name="Accept", exact=True).click()
    wait_for(lambda: team.found("interventions", kind="file", alike=None))
    (judged,) = team.found("pods")[0]["judged"]
    assert judged["verdict"] == "distinct"
    expect(region(his, "Plans and updates")).not_to_contain_text("is dropped")
