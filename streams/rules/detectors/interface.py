"""What a kind of collision provides: how it is found, what makes two findings the same, and the words of its card."""

from collections.abc import Callable
from typing import TYPE_CHECKING, NamedTuple

from schemas.domain.collisions import Card, Collision
from schemas.domain.merges import MergeResult
from schemas.domain.tasks import Verdict
from schemas.domain.verdicts import Line
from schemas.domain.work import Work
from streams.rules.prediction.collisions import Borrowed, nothing_borrowed
from streams.rules.prediction.workspace import Workspace

if TYPE_CHECKING:
    from streams.rules.state.pod import Pod


class Key(NamedTuple):
    """Collisions with one key are one episode. The `subject` need not be a path."""

    kind: str
    subject: str
    parties: frozenset[str]


def _unjudged(first: Line, second: Line) -> None:
    return None


class Evidence(NamedTuple):
    """What is known besides the work itself. There is a `merge_result` where git could merge both sides on one machine.

    `judged` gives a member's word on whether two lines of work are the same change. With `one_member`, every
    checkout is one person's, though each goes by a name of its own.
    """

    borrowed: Borrowed = nothing_borrowed
    merge_result: MergeResult | None = None
    judged: Callable[[Line, Line], Verdict | None] = _unjudged
    one_member: bool = False


def key_with(collision: Collision, subject: str) -> Key:
    """The workspaces imply the repository."""
    return Key(collision.kind, subject, frozenset(side.workspace for side in collision.sides))


def _by_path(collision: Collision) -> Key:
    return key_with(collision, collision.path)


def _no_keys(work: Work) -> frozenset[str]:
    return frozenset()


class Detector(NamedTuple):
    """Each function is pure. Give those that suit where the kind is seen."""

    card: Callable[[Collision], Card]
    key: Callable[[Collision], Key] = _by_path

    between: Callable[[Workspace, Workspace, Evidence], list[Collision]] | None = None
    """In git, for two workspaces of one repository. A pod asks only where one `contests` a key that the other `claims`,
    which must hold both ways round. For a save, `contests` is given just its files, as they were and as they are.
    """
    claims: Callable[[Work], frozenset[str]] = _no_keys
    contests: Callable[[Work], frozenset[str]] = _no_keys
    resembles: Callable[[Workspace, Workspace], bool] | None = None
    """For a kind that no key can find: a pod also asks where this holds. It must be quick."""

    alone: Callable[[Workspace, Evidence], list[Collision]] | None = None
    """In git, for one workspace and its main branch."""

    on_screens: Callable[["Pod"], list[Collision]] | None = None

    of_task: Callable[["Pod", str], list[Collision]] | None = None
    """Those that the task with this id is in."""
