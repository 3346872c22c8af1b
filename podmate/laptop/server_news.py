"""Follows the server for `podmate watch`: cards and updates are shown, and requests to see a change are answered."""

import time
from collections.abc import Callable
from contextlib import suppress
from math import inf
from threading import Event, Thread

from podmate.laptop.card_display import CardDisplay
from podmate.laptop.diffs.consent import consent_of
from podmate.laptop.diffs.local_sides import own_worktrees
from podmate.laptop.joined import Joined, all_joined
from podmate.terminal import warn
from schemas.domain.updates import Update
from schemas.errors import PodmateError
from schemas.http.answers import OutcomeRequest
from schemas.http.diffs import DiffRequested

ONE_BREAK_SECONDS = 60


def follow_server(joined: Joined, stop: Event, display: CardDisplay, on_break: Callable[[], None]) -> None:
    """`on_break` hears once of each spell in which no card can arrive."""
    client = joined.client()
    failed_at = -inf

    def offline(*_: object) -> None:
        nonlocal failed_at
        if time.monotonic() - failed_at > ONE_BREAK_SECONDS:
            on_break()
        failed_at = time.monotonic()

    for news in client.news(stop, offline):
        if stop.is_set():
            return
        if isinstance(news, DiffRequested):
            Thread(target=_serve, args=[joined, news], daemon=True).start()
        elif isinstance(news, Update) and news.update == "asked" and _is_shared(joined, news):
            continue
        elif answer := display.show(news, by_server=True):
            with suppress(PodmateError):
                client.answer(news.id, OutcomeRequest(answer))


def _serve(joined: Joined, asked: DiffRequested) -> None:
    """Most sidecars are never asked, and so never load libsodium."""
    from podmate.laptop.diffs import serving

    serving.answer(joined, asked, warn)


def _is_shared(joined: Joined, asked: Update) -> bool:
    """In any of this machine's repositories, each of whose sidecars hears it."""
    with suppress(PodmateError, OSError):
        for one in (one for one in all_joined() if one.link.membership == joined.link.membership):
            with consent_of(one) as consent:
                is_standing = consent.always and any(workspace in own_worktrees(one) for workspace in asked.workspaces)
                if is_standing or any(grant.intervention == asked.intervention for grant in consent.grants):
                    return True
    return False
