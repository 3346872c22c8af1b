"""The model's tasks. No two have a title in common, so none is ever held."""

from dataclasses import dataclass
from datetime import timedelta
from itertools import takewhile

SCORES_WITHIN = timedelta(seconds=1.5)


@dataclass
class Task:
    """`status` is None until its first request is answered."""

    member: str
    title: str
    status: str | None = None

    @property
    def is_finished(self):
        return self.status in ("done", "cancelled")


class Tasks:
    """`titles` has the title for each id that a gateway has given out."""

    def __init__(self, titles):
        self.titles, self.all, self.by_title, self.waiting = titles, [], {}, {}

    def open(self, body, at):
        if body["text"]:
            # Asking again names the same task, unless that is finished.
            same = self.by_title.setdefault(body["text"]["title"], [])
            if not same or same[-1].is_finished:
                same.append(Task(body["member"], body["text"]["title"]))
                self.all.append(same[-1])
            task = same[-1]
        elif (task := self._named(body)).is_finished:
            return
        self.waiting[body["request"]] = at, task, body["how"]

    def end(self, body):
        if not (task := self._named(body)).is_finished:
            task.status = body["status"]

    def score(self, request):
        """Whether anything was answered. The requests before it no longer wait either."""
        return request in self.waiting and self._answer([*takewhile(request.__ne__, self.waiting), request])

    def answer_overdue(self, at):
        return self._answer([*takewhile(lambda request: at - self.waiting[request][0] >= SCORES_WITHIN, self.waiting)])

    def _answer(self, requests):
        for _, task, how in map(self.waiting.pop, requests):
            if task.status in (None, "planned"):
                task.status = "started" if how == "start" else "planned"
        return bool(requests)

    def _named(self, body):
        return self.by_title[self.titles[body["task"]]][0]
