"""Members who do more than edit: they answer cards, agree on plans, take on tasks and share their screens.

Their pods have one file, in which every change conflicts. So what a pod learns from an answer changes no later card.
"""

import io
from random import Random
from typing import NamedTuple

from msgspec.structs import asdict
from PIL import Image

from schemas import signals
from schemas.codec import encode
from schemas.domain.screens import Observation
from schemas.domain.tasks import TaskText
from schemas.http.answers import OutcomeRequest
from schemas.http.bodies import ObservationRequest
from tests.support.given import edit, hashed, report

PATH = "src/cart.py"
VIEWER = "cy"
"""Only one looks at the file, since two screens with one name on them are a collision of their own."""


class Step(NamedTuple):
    """A request, and the body of the signal that it must become. Any `request` in that is the gateway's to choose."""

    method: str
    path: str
    content: bytes
    body: object


def _blank_picture():
    Image.new("RGB", (320, 200), "white").save(file := io.BytesIO(), "PNG")
    return file.getvalue()


class Teammate:
    """`cards` are those that the pod has been shown. `task` is the id and status of the one that it has open."""

    def __init__(self, seed, pod, member, cards):
        self.random, self.pod, self.member, self.cards = Random(f"{seed}/{pod}/{member}"), pod, member, cards
        self.device, self.token, self.seq, self.task = hashed(member), None, 0, None

    def next_step(self, has_plans=True, has_vision=False):
        roll = self.random.random()
        mine = [card for card in self.cards[-6:] if card["kind"] == "file" and self.member in card["engineers"]]
        if roll < 0.25 and mine:
            return self._answer(self.random.choice(mine[-2:]), has_plans)
        if 0.25 <= roll < 0.4:
            return self._task_step()
        if 0.4 <= roll < 0.55:
            return self._screen_step(has_vision)
        self.seq += 1
        files = [edit(10, (self.member, self.random.randrange(3)), PATH)] * (self.random.random() < 0.55)
        body = signals.Reported(self.member, self.device, report(self.seq, *files))
        return Step("POST", "/v1/reports", encode(body.report), body)

    def hear(self, reply):
        if task := reply.get("task"):
            self.task = (task["id"], task["status"]) if task["status"] in ("planned", "started") else None

    def stop_sharing(self):
        return Step("DELETE", "/v1/screen", b"", signals.Observed(self.member, self.device, None))

    def _answer(self, card, has_plans):
        if self.random.random() < 0.3:
            request = OutcomeRequest("dismissed")
        elif has_plans:
            request = OutcomeRequest("accepted", first=self.random.choice(card["engineers"]), note=self._words())
        else:
            request = OutcomeRequest("accepted")
        body = signals.Answered(self.member, card["id"], **asdict(request))
        return Step("POST", f"/v1/interventions/{card['id']}/outcome", encode(request), body)

    def _task_step(self):
        if self.task is None:
            how, text = self.random.choice(("plan", "start")), TaskText(self._words())
            return Step("POST", f"/v1/tasks/{how}", encode(text), signals.TaskOpened("", self.member, how, text))
        task, status = self.task
        if status == "planned" and self.random.random() < 0.7:
            return Step("POST", f"/v1/tasks/{task}/start", b"", signals.TaskOpened("", self.member, "start", task=task))
        verb, status = self.random.choice((("done", "done"), ("cancel", "cancelled")))
        return Step("POST", f"/v1/tasks/{task}/{verb}", b"", signals.TaskEnded("", self.member, task, status))

    def _screen_step(self, has_vision):
        roll = self.random.random()
        if roll < 0.25:
            return self.stop_sharing()
        if roll < 0.3 and has_vision:
            return Step("POST", "/v1/frames", _blank_picture(), None)
        seen = Observation("editing", PATH) if self.member == VIEWER and roll < 0.85 else Observation("other")
        body = signals.Observed(self.member, self.device, seen)
        return Step("POST", "/v1/observations", encode(ObservationRequest(seen)), body)

    def _words(self):
        """Like no others, so that no task is held for a duplicate, and a note tells its plan from every other."""
        return " ".join("".join(self.random.choices("bcdfghjklmnpqrtvwxz", k=9)) for _ in range(3))
