"""Pushed branches in a repository that has joined a pod.

Their authors' names stay on the laptop, so a local pod judges them. It is given this machine's own work too, but of
what it finds only the collisions with pushed branches count: the server tells of the rest.
"""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, suppress
from datetime import timedelta
from queue import Empty, SimpleQueue
from threading import Event, Thread

from msgspec.structs import replace

from connectors.gateway.client import Client
from connectors.gateway.interface import News, OnOffline
from connectors.nearby.store import Nearby
from podmate.laptop.joined import Joined
from podmate.laptop.serverless.client import LocalClient, key_of
from podmate.laptop.serverless.pod import LocalPod
from podmate.laptop.serverless.solo import keep_for_hooks
from projections.views import report
from projections.views.open_cards import is_muted
from schemas.codec import convert
from schemas.domain.collisions import RANK, Collision, Intervention
from schemas.domain.lessons import Lesson
from schemas.domain.mutes import Mute, Scope
from schemas.domain.updates import Update
from schemas.errors import PodmateError
from schemas.http.answers import OutcomeRequest
from schemas.http.bodies import MuteRequest
from schemas.http.pulls import SyncPull
from schemas.http.report import PodReport, ReportedCard
from schemas.http.status import CollisionStatus, PodStatus


def pushed_pod(joined: Joined) -> LocalPod:
    return LocalPod(joined.pushed_log, lambda: joined.member)


def is_with_pushed(one: Intervention | Collision | CollisionStatus) -> bool:
    return any(side.pushed_at for side in one.sides)


def is_from_pushed(update: Update) -> bool:
    """Only a pushed branch has another member. When one lands and conflicts, the server's card says so."""
    return update.by not in update.to and update.final


def has_card_on(joined: Joined, path: str) -> bool:
    """For a pushed branch, which the server cannot know of."""
    with suppress(PodmateError):
        if joined.pushed_log.exists():
            with pushed_pod(joined).state() as pod:
                told = (one.collision for one in pod.episodes.values() if one.course.cards)
                return any(one.path == path and is_with_pushed(one) for one in told)
    return False


def _is_told(card: Intervention, shared: PodStatus) -> bool:
    """By the server: the conflict with main that a landing leaves, or that with the branch as it was reported."""
    known = {(one.path, side.branch) for one in (*shared.interventions, *shared.answered) for side in one.sides}
    return card.action == "rebase_on_main" or any(
        one.pushed_at and (card.path, one.branch) in known for one in card.sides
    )


def _repeats(own: ReportedCard, shared: ReportedCard) -> bool:
    """A teammate's branch that is still on the remote looks like a stranger's once they stop reporting it."""
    return own.path in shared.paths and own.ended == shared.ended and timedelta() <= own.at - shared.at < timedelta(7)


class WithPushed(Client):
    """The pod's client, whose answers also hold what the local pod has found."""

    def __init__(self, joined: Joined, pod: LocalPod) -> None:
        super().__init__(joined.link.server, joined.link.membership.token, joined.link.certificate)
        self._member = joined.member
        self._folder = joined.folder
        self._local = LocalClient(pod, lambda: None, lambda client: keep_for_hooks(joined.folder, client))

    def status(self) -> PodStatus:
        shared = super().status()
        own = self._local.status()
        collisions = [one for one in own.collisions if is_with_pushed(one) and not one.landed]
        cards = [card for card in own.interventions if is_with_pushed(card) and not _is_told(card, shared)]
        if cards:
            mutes = super().mutes()
            cards = [card for card in cards if not is_muted(card, self._member, mutes)]
        unknown = {one.path for one in collisions if (one.status, one.cause) == ("open", "unknown")}
        return replace(
            shared,
            collisions=tuple(sorted((*shared.collisions, *collisions), key=lambda one: -RANK[one.severity])),
            interventions=tuple(sorted((*shared.interventions, *cards), key=lambda one: one.rank, reverse=True)),
            answered=(*shared.answered, *filter(is_with_pushed, own.answered)),
            updates=(*shared.updates, *filter(is_from_pushed, own.updates)),
            uncompared=replace(shared.uncompared, files=shared.uncompared.files + len(unknown)),
        )

    def endings(self, seconds: int) -> PodReport:
        shared = super().endings(seconds)
        ids = self._local.with_pushed(shared.since)
        own = (card for card in self._local.endings(seconds).cards if card.id in ids)
        cards = [*shared.cards, *(card for card in own if not any(_repeats(card, one) for one in shared.cards))]
        whole = report.report(cards, shared.missed, shared.since, shared.until, shared.unjudged)
        return replace(whole, cut=shared.cut)

    def news(self, stop: Event, on_offline: OnOffline) -> Iterator[News]:
        arrived = SimpleQueue[News | Exception]()

        def listen(cards: Iterator[News]) -> None:
            try:
                for raised in cards:
                    arrived.put(raised)
            except Exception as error:
                arrived.put(error)

        for cards in (super().news(stop, on_offline), self.with_pushed(stop)):
            Thread(target=listen, args=[cards], daemon=True).start()
        while not stop.is_set():
            with suppress(Empty):
                if isinstance(news := arrived.get(timeout=1), Exception):
                    raise news
                yield news

    def with_pushed(self, stop: Event) -> Iterator[Intervention | Update]:
        """The local pod's cards and updates, each once."""
        seen = set[str]()
        for waiting in self._local.as_they_wait(stop):
            new = [one for one in waiting if key_of(one) not in seen]
            updates = [one for one in new if isinstance(one, Update) and is_from_pushed(one)]
            if updates:
                keep_for_hooks(self._folder, self._local)
            cards = self._unmuted([one for one in new if isinstance(one, Intervention)])
            with suppress(PodmateError):
                if shared := super().status() if cards else None:
                    seen |= {key_of(card) for card in cards}
                    cards = [card for card in cards if not _is_told(card, shared)]
            for news in list[Intervention | Update]((*cards, *updates)):
                seen.add(key_of(news))
                yield news

    def _unmuted(self, cards: list[Intervention]) -> list[Intervention]:
        """By the pod's mutes as last known, since these cards do not wait for the server."""
        scopes = list[Scope]()
        if cards := [*filter(is_with_pushed, cards)]:
            with suppress(sqlite3.Error, OSError), closing(Nearby(str(self._folder))) as nearby:
                scopes = convert(nearby.mutes.scopes, list[Scope]) if nearby.mutes else []
        return [card for card in cards if not any(scope.covers(self._member, card) for scope in scopes)]

    def answer(self, intervention: str, outcome: OutcomeRequest) -> SyncPull | None:
        if self._local.knows(intervention):
            return self._local.answer(intervention, outcome)
        return super().answer(intervention, outcome)

    def lessons(self) -> list[Lesson]:
        return sorted((*super().lessons(), *self._local.lessons()), key=lambda one: one.learned_at, reverse=True)

    def forget(self, lesson: str, only: bool = False) -> None:
        if any(one.id == lesson for one in self._local.lessons()):
            return self._local.forget(lesson, only)
        return super().forget(lesson, only)

    def mutes(self) -> list[Mute]:
        return [*super().mutes(), *self._local.mutes()]

    def mute(self, request: MuteRequest) -> None:
        """The server does not know an author who is no member."""
        scope = request.scope
        is_own = scope.kind == "teammate" and scope.value not in super().status().members
        authors = {side.member for one in self._local.status().collisions for side in one.sides if side.pushed_at}
        return self._local.mute(request) if is_own and scope.value in authors else super().mute(request)

    def unmute(self, mute: str) -> None:
        is_own = any(one.id == mute for one in self._local.mutes())
        return self._local.unmute(mute) if is_own else super().unmute(mute)
