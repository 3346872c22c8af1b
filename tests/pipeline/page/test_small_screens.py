"""The page fits a narrow phone and large text, and tells a newcomer what to do first."""

from playwright.sync_api import expect

from tests.pipeline.page.test_card_in_hand import LAPTOP, pod_of_three
from tests.pipeline.page.test_page_cards import works
from tests.support.browser import PHONE, overlapping_labels, region, settled, shoot
from tests.support.crowd import send
from tests.support.given import edit

expect.set_options(timeout=30_000)

SMALL = {"width": 320, "height": 640}
SIZES = [(LAPTOP, 100), (LAPTOP, 200), (PHONE, 100), (PHONE, 200), (SMALL, 100), (SMALL, 200)]

# Whatever sticks out of the window, or out of the panel or control that it is in.
SPILLS = """() => [...document.querySelectorAll("body *:not(svg *, option, .sr-only, .sr-only *)")].filter(part => {
    const box = part.getBoundingClientRect();
    const around = (part.parentElement.closest("section, [role=dialog]") ?? document.body).getBoundingClientRect();
    const isControl = part.matches("button, a");
    return box.width && !part.matches(".ripple") && (box.left < around.left - 1 || box.right > around.right + 1 ||
        isControl && (part.scrollHeight > part.offsetHeight + 1 || part.scrollWidth > part.offsetWidth + 1));
}).map(part => part.outerHTML.slice(0, 150))"""


def fits_every_size(page, name, has_graph=False):
    for viewport, percent in SIZES:
        page.set_viewport_size(viewport)
        page.evaluate("size => { document.documentElement.style.fontSize = size }", f"{percent}%")
        page.evaluate("async () => { for (const _ of Array(4)) await new Promise(requestAnimationFrame) }")
        shoot(page, f"{name}-{viewport['width']}-{percent}")
        assert (viewport, percent, page.evaluate(SPILLS)) == (viewport, percent, [])
        assert page.evaluate("document.documentElement.scrollWidth") == viewport["width"]
        assert not has_graph or overlapping_labels(settled(page)) == []


def test_a_busy_page_and_its_dialogs_fit(team, visit):
    paths = ("shop/checkout.py", "shop/emails.py", "shop/payments/gateway_configuration.py")
    pod_of_three(team, works("alice", 1, *(edit(10, "hers", path) for path in paths)))
    send(team, [works("bob", count, *(edit(10, "his", path) for path in paths[:count])) for count in (1, 3)])
    page = visit(team.invite("bob"), reduced_motion="reduce")
    page.get_by_label("What works").select_option("open_sync_pr")
    page.get_by_role("button", name="Accept", exact=True).click()
    expect(region(page, "Sync pull requests")).to_contain_text("not set up")
    page.locator("[data-node=collision]").first.click()
    fits_every_size(page, "busy", has_graph=True)
    for button in ("Invite", "Share my screen"):
        page.get_by_role("button", name=button).click()
        expect(page.get_by_role("dialog")).to_be_in_viewport(ratio=1)
        fits_every_size(page, button.split()[0].lower())
        page.keyboard.press("Escape")
    page.get_by_role("link", name="Pods").click()
    expect(region(page, team.pod)).to_contain_text("Learned owners")
    fits_every_size(page, "pods")


def test_a_newcomer_is_told_how_to_install_before_anything_else(server, team, visit):
    pod_of_three(team, *(works(name, 1, edit(10, name)) for name in ("alice", "bob")))
    page = visit(server.url, reduced_motion="reduce")
    page.goto(team.invite("carol"))
    expect(page.get_by_text("pipx install .")).to_be_visible()
    fits_every_size(page, "invited")

    page.set_viewport_size(PHONE)
    page.get_by_role("button", name="Sign in as carol").click()
    steps = region(page, "How to join")
    expect(page.locator("main section").first).to_have_attribute("aria-label", "How to join")
    for step in (steps.get_by_text("pipx install ."), steps.get_by_role("button", name="Show my commands")):
        expect(step).to_be_in_viewport(ratio=1)
    steps.get_by_role("button", name="Show my commands").click()
    expect(steps).to_contain_text("podmate watch")
    fits_every_size(page, "newcomer", has_graph=True)
