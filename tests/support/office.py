"""A pod of real checkouts, read by real sidecars and decided by the real rules, with no server and a clock to turn."""

import os
import time
from datetime import UTC, datetime

from connectors.git.personal_settings import PersonalFiles
from connectors.git.plumbing.repository import locate
from connectors.sidecar.landings import Landings
from connectors.sidecar.merge_facts import MergeFacts
from connectors.sidecar.repository import Sidecar
from schemas.domain.work import Report
from schemas.signals import Invited
from tests.support.given import START, Given, hashed, reported
from tests.support.repos import KEYED

DAY = 86_400


def backdated(days):
    moment = f"{int(time.time() - days * DAY)} +0000"
    return {"GIT_AUTHOR_DATE": moment, "GIT_COMMITTER_DATE": moment}


def age(path, days):
    os.utime(path, (time.time() - days * DAY,) * 2)


class Office(Given):
    def __init__(self, origin, files=None, one_identity=False):
        super().__init__()
        self.origin, self.repos, self.sent, self.one_identity = origin.found(files), {}, {}, one_identity
        self.last, self.sidecars, self.keeps_sidecars = {}, {}, False
        self.seconds = (datetime.now(UTC) - START).total_seconds()

    def hire(self, *names):
        """Each gets a clone, on a branch of their name."""
        for name in names:
            self.when(Invited(name))
            repo = self.repos[name] = self.origin.clone(name).branch(name)
            if not self.one_identity:
                repo.git("config", "user.email", f"{name}@example.com")
        return [self.repos[name] for name in names]

    def personal(self, name):
        return PersonalFiles(self.origin.folder / f"home-{name}", locate(self.repos[name].root).common_dir)

    def read(self, name):
        """By a new sidecar each time, so nothing can depend on its having been running, unless they are kept."""

        def arrivals(root):
            return Landings(self.origin.folder / f"home-{name}" / hashed(root))

        personal, common_dir = self.personal(name), locate(self.repos[name].root).common_dir
        facts = MergeFacts(self.origin.folder / f"home-{name}" / "merges")
        sidecar = Sidecar(common_dir, KEYED, lambda _: None, lambda _: None, personal, arrivals, facts)
        if self.keeps_sidecars:
            sidecar = self.sidecars.setdefault(name, sidecar)
            for follower in sidecar.followers.values():
                follower.forget()
        sidecar.read_once()
        assert sidecar.problems == {}
        return sidecar.work

    def sync(self, *names, then=60):
        """These members report, and then more than the settle time passes."""
        for name in names or self.repos:
            work = self.read(name)
            for root in {**dict.fromkeys(self.sent.get(name, set()) - work.keys()), **work}:
                self.last[name, root] = reported(name, Report(hashed(root), self.position, work.get(root)))
                self.when(self.last[name, root])
            self.sent[name] = set(work)
        self.later(then)

    def heartbeat(self):
        for report in self.last.values():
            self.when(report)

    def told(self):
        """The path on each card that interrupted each member."""
        found = {name: [card.path for card in self.cards if card.interrupts(name)] for name in self.repos}
        return {name: paths for name, paths in found.items() if paths}

    def standing(self):
        """Each open collision: its path, who is in it, its severity, and what is special about it."""
        found = (episode.collision for episode in self.state.episodes.values() if not episode.gone)
        return sorted(
            (one.path, "+".join(sorted(one.engineers)), one.severity, one.held or "landed" * one.landed)
            for one in found
        )

    def episodes(self):
        return set(self.state.episodes)
