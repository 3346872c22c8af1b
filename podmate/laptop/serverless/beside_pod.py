"""Pushed branches in a repository that has joined a pod.

Their authors' names stay on the laptop, so a local pod judges them. It is given this machine's own work too, but of
what it finds only the collisions with pushed branches count: the server tells of the rest.
"""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, suppress
from queue import Empty, SimpleQueue
from threading import Event, Thread

from msgspec.structs import replace

from connectors.gateway.client import Client
from connectors.gateway.interface import OnOffline
from connectors.nearby.store import Nearby
from podmate.laptop.joined import Joined
from podmate.laptop.serverless.client import LocalClient
from podmate.laptop.serverless.pod import LocalPod
from podmate.laptop.serverless.solo import keep_mutes
from projections.views.open_cards import is_muted
from schemas.codec import convert
from schemas.domain.collisions import RANK, Intervention
from schemas.domain.lessons import Lesson
from schemas.domain.mutes import Mute, Scope
from schemas.http.bodies import CollisionStatus, MuteRequest, OutcomeRequest, PodStatus
from schemas.http.pulls import SyncPull


def pushed_pod(joined: Joined) -> LocalPod:
    return LocalPod(joined.pushed_log, lambda: joined.member)


def is_with_pushed(one: Intervention | CollisionStatus) -> bool:
    return any(side.pushed_at for side in one.sides)


class WithPushed(Client):
    """The pod's client, whose answers also hold what the local pod has found."""

    def __init__(self, joined: Joined, pod: LocalPod) -> None:
        super().__init__(joined.link.server, joined.link.membership.token, joined.link.certificate)
        self._member = joined.member
        self._folder = joined.folder
        self._local = LocalClient(pod, lambda: None, lambda mutes: keep_mutes(joined.folder, mutes))

    def status(self) -> PodStatus:
        shared = super().status()
        own = self._local.status()
        collisions = [one for one in own.collisions if is_with_pushed(one) and not one.landed]
        cards = [*filter(is_with_pushed, own.interventions)]
        if cards:
            mutes = super().mutes()
            cards = [card for card in cards if not is_muted(card, self._member, mutes)]
        unknown = {one.path for one in collisions if (one.status, one.cause) == ("open", "unknown")}
        return replace(
            shared,
            collisions=tuple(sorted((*shared.collisions, *collisions), key=lambda one: -RANK[one.severity])),
            interventions=tuple(sorted((*shared.interventions, *cards), key=lambda one: one.rank, reverse=True)),
            uncompared=replace(shared.uncompared, files=shared.uncompared.files + len(unknown)),
        )

    def interventions(self, stop: Event, on_offline: OnOffline) -> Iterator[Intervention]:
        arrived = SimpleQueue[Intervention | Exception]()

        def listen(cards: Iterator[Intervention]) -> None:
            try:
                for raised in cards:
                    arrived.put(raised)
            except Exception as error:
                arrived.put(error)

        for cards in (super().interventions(stop, on_offline), self.with_pushed(stop)):
            Thread(target=listen, args=[cards], daemon=True).start()
        while not stop.is_set():
            with suppress(Empty):
                if isinstance(news := arrived.get(timeout=1), Exception):
                    raise news
                yield news

    def with_pushed(self, stop: Event) -> Iterator[Intervention]:
        """The local pod's cards, each once."""
        seen = set[str]()
        for waiting in self._local.as_they_wait(stop):
            for raised in self._unmuted([one for one in waiting if one.id not in seen]):
                seen.add(raised.id)
                yield raised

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
