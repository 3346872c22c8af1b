"""A collision's card, and the card for several that have one cause. Each kind's own words are in its detector."""

from msgspec.structs import replace

from schemas.domain.alike import COMPARE, why_alike
from schemas.domain.collisions import RANK, Card, Collision, ways_to_end
from schemas.domain.kinds import KINDS, PRIVATE
from schemas.domain.plans import Plan
from schemas.text import counted, listed
from streams.rules.detectors.phrases import file_name
from streams.rules.detectors.table import detector


def card_for(collision: Collision) -> Card:
    card = _as_alike(detector(collision.kind).card(collision), collision)
    if ways := " ".join(ways_out(collision)):
        return replace(card, message=f"{card.message} {ways}")
    return card


def _as_alike(card: Card, collision: Collision) -> Card:
    if not collision.alike:
        return card
    traits = KINDS[collision.kind]
    why = "" if traits.is_duplicate else f" {why_alike(collision.alike, collision.target)}"
    if traits.seen_in != "git":
        return replace(card, message=card.message + why)
    keep = "drop yours" if collision.alike.commit else "keep one with `podmate accept --keep mine` or `--keep theirs`"
    step = f"If they are the same, {keep}. If not, answer with `--verdict distinct`."
    if collision.alike.confirmed:
        step = f"{keep[0].upper()}{keep[1:]}."
    return replace(card, message=f"{card.message}{why} {COMPARE}", next_step=f"{step} {card.next_step}".strip())


def with_plan(card: Card, plan: Plan | None) -> Card:
    if plan and plan.keep:
        return replace(card, plan=plan, next_step=plan.in_words)
    return replace(card, plan=plan, next_step=f"{card.next_step} {plan.in_words}") if plan else card


def ways_out(collision: Collision) -> list[str]:
    return ways_to_end(collision.sides, collision.driver)


def card_order(collision: Collision) -> tuple[object, ...]:
    """The worst leads. A conflict with the main branch is one member's alone, so it cannot lead for the others."""
    traits = KINDS[collision.kind]
    return -RANK[collision.severity], not collision.conflict, traits.is_private, traits.is_duplicate, collision.path


def with_parts(card: Card, lead: Collision, parts: list[Collision]) -> Card:
    """The card for collisions that have one cause. That one is with the main branch is not for a teammate to read."""
    card = replace(card, parts=len(parts))
    parts = [part for part in parts if part.kind not in PRIVATE or lead.kind in PRIVATE]
    paths = [
        *dict.fromkeys(
            file_name(part.path) if len(part.path) > 80 else part.path for part in parts if part.path != lead.path
        )
    ]
    people = [*dict.fromkeys(name for part in parts for name in part.engineers if name not in lead.engineers)]
    files = f" The same change collides in {counted(len(paths), 'more file')}" if paths else ""
    also = f" It also involves {listed(people)}." if people else ""
    # A way out may end in a command, which nothing must follow.
    ways = "".join(f" {way}" for way in ways_out(lead))
    return replace(
        card,
        message=card.message.removesuffix(ways) + (files and f"{files}: {listed(paths)}.") + also + ways,
        voice=card.voice and card.voice + (files and f"{files}.") + also,
    )
