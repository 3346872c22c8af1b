"""Keeps the pod's work current in the store too, and passes on the research that hooks hand over."""

import time
from collections.abc import Callable
from contextlib import suppress
from itertools import chain
from threading import Event

from connectors.gateway.client import Client
from connectors.hooks import research
from connectors.nearby import pod_updates
from connectors.nearby.store import Inlet, Nearby
from podmate.laptop.joined import Joined
from podmate.laptop.nearby.updater import NearbyUpdater
from schemas.errors import PodmateError
from schemas.http.bodies import ObservationRequest
from schemas.http.neighbours import Neighbourhood


class PodUpdater(NearbyUpdater):
    def __init__(
        self, joined: Joined, client: Client, on_notice: Callable[[str], None], on_resumed: Callable[[], None]
    ) -> None:
        """`on_resumed` hears that the member's pause has ended, on whichever device that was asked for."""
        super().__init__(joined, on_notice)
        self.joined = joined
        self.client = client
        self.on_resumed = on_resumed
        self._paused = False
        self.has_asked = Event()
        """Set once the server has first answered, or failed to."""
        self.jobs += (lambda: self._keep(self._remote), self._research)

    def _remote(self, nearby: Nearby) -> None:
        """Returns when the connection ends. The sender says when the server is away."""
        try:
            with suppress(PodmateError):
                parts = self.client.neighbourhood()
                # What was last known stays until all of its successor is here.
                first = pod_updates.whole(parts)
                for part in chain([first], parts) if first else ():
                    if part.complete:
                        self._follow_pause(part)
                    with nearby.writing():
                        if not self._is_kept(nearby):
                            return
                        pod_updates.store(nearby, part, self.joined.link.membership, is_all=part is first)
                        nearby.remote_at = time.time()
                    self.has_asked.set()
        finally:
            self.has_asked.set()
            nearby.remote_at = 0

    def _follow_pause(self, part: Neighbourhood) -> None:
        was = self._paused
        member = self.joined.link.membership.member
        self._paused = any(one.member == member and one.why == "paused" for one in part.unseen)
        if was and not self._paused:
            self.on_resumed()

    def _research(self) -> None:
        try:
            listener, secret = research.receiver()
        except OSError as error:
            self.on_notice(f"Coding agents' research cannot be received ({error.strerror}), so it is not shared.")
            return
        with listener:
            self._inlet = Inlet(listener.getsockname()[1], secret)
            self._wake.set()
            for topic, address in research.received(listener, secret, self.stop):
                from streams.vision import privacy

                # Research that cannot be sent now is not worth sending later.
                with suppress(PodmateError):
                    observation = privacy.research(topic, address)
                    if observation.mode != "other" and not (self._paused or self.joined.pause.holds_back()):
                        self.client.observe(ObservationRequest(observation, origin="agent"))
