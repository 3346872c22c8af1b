"""One member is reading about what another is editing.

The match stage finds each researcher's leads, and they arrive as a signal. Here one of them becomes the collision: the
one that the researcher has been told of already, so long as it still matches, and otherwise the best.

A topic has no name here until one of its leads is good enough for a card.
"""

from collections.abc import Iterator
from typing import NamedTuple

from msgspec.structs import replace

from schemas.domain.collisions import Card, Collision, Side
from schemas.domain.screens import UNNAMED_RESEARCH, Lead, Observation
from schemas.fields import MAX_SYMBOLS
from streams.rules.detectors.interface import Detector, Key
from streams.rules.detectors.phrases import file_name, sentence
from streams.rules.detectors.screen import candidates, side_of
from streams.rules.likeness.research import WEAK, Overlap
from streams.rules.likeness.subjects import Edit, Reading
from streams.rules.state.pod import SCREENS, Pod, Screen

BEST = 3
MOST = 20


class Edited(NamedTuple):
    party: str
    member: str
    edit: Edit


def reading_of(seen: Observation) -> Reading | None:
    return Reading(seen.topic, seen.source) if seen.topic else None


def as_shown(pod: Pod, screen: Screen, seen: Observation, found: tuple[Lead, ...]) -> Screen:
    """What may be stored of a screen that is reading `seen`. A weak lead is too easily found to count."""
    named = replace(screen, observation=seen, leads=found)
    if seen == screen.observation or any(one.severity != "info" for one in _possible(pod, named)):
        return named
    return replace(screen, observation=UNNAMED_RESEARCH, leads=())


def edits(pod: Pod) -> list[Edited]:
    """Every file that someone is editing: by their reports, and by their screen until a report has it."""
    found = [
        Edited(workspace.id, workspace.member, Edit(file.path, file.symbols[:MAX_SYMBOLS], file.imports))
        for workspace in pod.workspaces.values()
        for file in workspace.own_files
        if not file.quiet
    ]
    for screen in pod.screens.values():
        seen = screen.observation
        if seen.file and all(one.workspace.member != screen.member for one in candidates(pod, screen)):
            edit = Edit(seen.file.lstrip("/") or "?", (seen.symbol,) if seen.symbol else (), ())
            found.append(Edited(screen.id, screen.member, edit))
    return found


def leads(pod: Pod, screen: Screen, scored: list[tuple[Edited, Overlap]]) -> tuple[Lead, ...]:
    """The best few, and any other that has an episode. Scores are rounded, so that few saves change them."""
    floor = min(WEAK, pod.settings.research_at)
    told = _told(pod)
    ranked = sorted((one for one in scored if one[1].score >= floor), key=lambda one: (-one[1].score, one[0]))
    return tuple(
        Lead(edited.party, edited.edit.path, int(overlap.score * 100 + 1e-9) / 100, overlap.reason)
        for place, (edited, overlap) in enumerate(ranked)
        if place < BEST or _key_for(edited.edit.path, edited.member, screen.member) in told
    )[:MOST]


def collisions(pod: Pod) -> list[Collision]:
    best: dict[str, Collision] = {}
    found = [collision for screen in pod.screens.values() for collision in _possible(pod, screen)]
    told = _told(pod) if found else set()

    def order(one: Collision) -> tuple[object, ...]:
        """Someone who has changed a file knows more of it than someone who has it open."""
        return one.severity == "info", _key(one) not in told, one.sides[0].status == "viewing", -(one.score or 0)

    for collision in sorted(found, key=order):
        best.setdefault(collision.sides[1].member, collision)
    return [*best.values()]


def _told(pod: Pod) -> set[Key]:
    return {_key(one.collision) for one in pod.episodes_of(SCREENS) if one.collision.kind == "research" and one.told}


def _possible(pod: Pod, screen: Screen) -> Iterator[Collision]:
    """Leads are a moment old, so each is checked against the work as it stands."""
    seen = screen.observation
    researcher = Side(screen.member, f"{screen.member}/research", "", None, seen.topic or "", "researching")
    for lead in screen.leads:
        workspace = pod.workspaces.get(lead.party)
        other = pod.screens.get(lead.party)
        if workspace and (file := workspace.footprint.present.get(lead.path)):
            editor = workspace.side(file, file.hunks)
            repo = workspace.work.checkout.repo
            name = repo.name
            mark = repo.marks[0]
        elif other and (other.observation.file or "").lstrip("/") == lead.path:
            editor = side_of(other)
            name = ""
            mark = ""
        else:
            continue
        if editor.member != screen.member:
            yield Collision(
                kind="research",
                repo=name,
                repo_id=mark,
                path=lead.path,
                severity="warn" if lead.score >= pod.settings.research_at else "info",
                cause="same_topic",
                conflict=False,
                sides=(editor, researcher),
                topic=seen.topic,
                source=seen.source,
                score=lead.score,
                reason=lead.reason,
            )


def _key(collision: Collision) -> Key:
    return _key_for(collision.path, *collision.engineers)


def _key_for(path: str, editor: str, researcher: str) -> Key:
    """By member and file name, so the episode goes on when a file that was only seen on a screen is saved."""
    return Key("research", file_name(path), frozenset([f"{editor}/{researcher}"]))


def _card(collision: Collision) -> Card:
    editor, researcher = collision.engineers
    name = file_name(collision.path)
    source = f" ({collision.source})" if collision.source else ""
    reading = f"{researcher} is researching {collision.topic}"
    return Card(
        f"\N{HANDSHAKE} {reading}{source} while {editor} edits {name} \N{EM DASH} sync up before duplicating effort.",
        sentence(collision.reason),
        f"{researcher}: ask {editor} what is done already. This is not a merge conflict.",
        "ping_teammate",
        voice=f"{reading} while {editor} works on {name}. Worth a quick sync.",
    )


DETECTOR = Detector(_card, _key, on_screens=collisions)
