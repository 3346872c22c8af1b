"""Checks inside `watch`. Where files were only saved since the last, the next reads and merges no more than those.

The stamps that guard a kept answer say which files those are. After anything else, a check starts afresh.
"""

import gc
import time
from pathlib import Path

from connectors.git.history.rebasing import forget_rebases
from podmate.laptop.answers.keeping import Keeper
from podmate.laptop.answers.kept import Answer
from podmate.laptop.answers.question import Question
from podmate.laptop.comparing.check import Checked, Checker
from podmate.laptop.comparing.naming import Named, named
from podmate.laptop.comparing.pushed import MANY_BRANCHES, Scope
from podmate.laptop.comparing.report import report

LIFE_SECONDS = 900
"""Readers hold memory and temporary folders, and take a time in the future for that at which they were made."""


class _NotWorthIt(Exception):
    pass


class Resumer:
    """For one thread at a time, which calls `review` after each answer, and now and then besides."""

    def __init__(self) -> None:
        self._unreviewed: _Series | None = None
        self._series: _Series | None = None
        self._has_garbage = False

    @property
    def has_kept(self) -> bool:
        return any(series and series.is_kept for series in (self._unreviewed, self._series))

    def answer(self, question: Question, is_awaited: bool) -> Answer:
        series, self._series = self._series, None
        self._has_garbage = True
        if series and (answer := series.next_answer(question)):
            self._has_garbage = False
        else:
            keeper = Keeper(question)
            if not (is_awaited or keeper.can_keep):
                raise _NotWorthIt
            series = _Series(question, keeper)
            answer = series.first_answer
        self._unreviewed = series
        return answer

    def review(self) -> None:
        """Decides whether the next check can go on from the last."""
        if self._unreviewed:
            self._series = self._unreviewed if self._unreviewed.can_go_on() else None
            self._unreviewed = None
            self._has_garbage |= not self._series
        if self._series and self._series.is_old:
            self._series = None
            self._has_garbage = True
        if self._has_garbage:
            # Readers refer to themselves, and their temporary folders last as long as they do.
            gc.collect()
            self._has_garbage = False


class _Series:
    """It goes on only from a check whose answer was kept, and during which nothing changed."""

    def __init__(self, question: Question, keeper: Keeper) -> None:
        self._keeper = keeper
        self._began = time.time()
        self._first = named((), Path(question.folder))
        self._named = {question.folder: self._first}
        self._checker = Checker(self._first)
        self.is_kept = False
        forget_rebases()
        self.first_answer = self._answer(question, self._first, self._checker.first(_scope(question)))

    @property
    def is_old(self) -> bool:
        return not 0 <= time.time() - self._began < LIFE_SECONDS

    def can_go_on(self) -> bool:
        """A file that changed while it was read could change back, and be misremembered."""
        return self.is_kept and self._checker.can_repeat and self._keeper.is_undisturbed()

    def next_answer(self, question: Question) -> Answer | None:
        """From any of the worktrees. None ends the series."""
        if self.is_old or (saved := self._keeper.resume(question)) is None:
            return None
        if question.folder not in self._named:
            self._named[question.folder] = named((), Path(question.folder))
        chosen = self._named[question.folder]
        if chosen.checkouts.roots != self._first.checkouts.roots:
            return None
        forget_rebases()
        answer = self._answer(question, chosen, self._checker.again(_scope(question), saved))
        # Keeping it stamps the files that only the reading led to, and those may have changed since the series began.
        return answer if self.is_kept else None

    def _answer(self, question: Question, chosen: Named, checked: Checked) -> Answer:
        said = report(checked, chosen, not question.local, question.as_json)
        self.is_kept = self._keeper.keep(chosen, checked, said)
        return said.code, said.lines.as_bytes()


def _scope(question: Question) -> Scope | None:
    return None if question.local else Scope(everything=True, on_reading=_refuse_many)


def _refuse_many(branches: int) -> None:
    """The command says that it is reading them."""
    if branches > MANY_BRANCHES:
        raise _NotWorthIt
