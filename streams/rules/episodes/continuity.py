"""Which episode a collision belongs to, as work moves between branches and worktrees, or onto the main branch."""

from collections.abc import Iterable
from datetime import datetime
from itertools import permutations

from msgspec.structs import replace

from schemas.domain.collisions import RANK, Collision
from schemas.domain.kinds import KINDS, SEEN_IN_GIT
from schemas.domain.lessons import Subject
from streams.rules.detectors.interface import Key
from streams.rules.detectors.table import key_of
from streams.rules.prediction.lines import edits_of
from streams.rules.state.known_conflicts import has_another
from streams.rules.state.pod import Episode, Pod


def branches_of(collision: Collision) -> Key:
    """Like its key, but the same in whichever worktrees the branches are."""
    kind, path, _ = key_of(collision)
    sides = collision.sides[-1:] if collision.landed else collision.sides
    return Key(
        kind,
        f"{collision.repo}:{path}",
        frozenset(f"{side.member}:{side.branch or side.workspace}" for side in sides),
    )


def branches_left(collision: Collision) -> list[Key]:
    """What `branches_of` would be once either side of one member's collision has landed."""
    if collision.landed or len(collision.engineers) > 1 or not KINDS[collision.kind].pairs_checkouts:
        return []
    return [branches_of(replace(collision, sides=sides, landed=True)) for sides in permutations(collision.sides)]


def strays(pod: Pod, paired: list[tuple[Collision, Episode | None]]) -> dict[Key, Episode]:
    """The episodes that a branch may bring along to another worktree: those of work that is parked or just gone."""
    new = [collision for collision, episode in paired if not episode and collision.kind in SEEN_IN_GIT]
    if not new:
        return {}
    taken = {episode.id for _, episode in paired if episode}
    members = tuple({f"{collision.sides[-1].member}/" for collision in new})
    homeless = [
        episode
        for party in sorted(party for party in pod.filed if party.startswith(members))
        for episode in pod.episodes_of(party)
        if episode.told and episode.id not in taken and (episode.gone or episode.collision.held == "parked")
    ]
    unpushed = {branches_of(collision) for collision in new if collision.unpushed}
    landed = {key: one for one in homeless if one.gone for key in branches_left(one.collision) if key in unpushed}
    return landed | {branches_of(episode.collision): episode for episode in homeless}


def undone_landings(pod: Pod, unmatched: Iterable[Episode]) -> dict[Key, Episode]:
    """The collisions with the local main branch that have just gone. A reset makes each one with a branch again."""
    gone = (episode for episode in map(pod.episodes.__getitem__, pod.easing) if episode.gone)
    return {branches_of(one.collision): one for one in (*gone, *unmatched) if one.told and one.collision.unpushed}


def left_behind(pod: Pod, paired: list[tuple[Collision, Episode | None]]) -> dict[str, list[Episode]]:
    """By path, the episodes that have just gone, and whose work may have moved to another checkout."""
    found: dict[str, list[Episode]] = {}
    taken = {episode.id for _, episode in paired if episode} if pod.easing else set()
    for episode in map(pod.episodes.__getitem__, pod.easing):
        if episode.gone and episode.told and not episode.suspended and episode.id not in taken:
            found.setdefault(episode.collision.path, []).append(episode)
    return found


def has_moved_to(pod: Pod, episode: Episode, collision: Collision, at: datetime) -> bool:
    """Whether this is the same collision, with one side in another checkout of its member's."""
    earlier = episode.collision
    if collision.held or collision.severity == "info" or collision.kind not in SEEN_IN_GIT or earlier.landed:
        return False
    before, now = ({side.workspace for side in one.sides} for one in (earlier, collision))
    is_alike = Subject.of(earlier).signature == Subject.of(collision).signature and len(now - before) == 1
    return is_alike and not has_another(pod, episode.spots, collision, at)


def renamed(episodes: Iterable[Episode]) -> dict[tuple[str, str, frozenset[str]], Episode]:
    """Each by the name that a side has for its file, which stays when only the other side renames it."""
    found = {}
    for episode in episodes:
        kind, _, workspaces = key_of(episode.collision)
        for side in episode.collision.sides if KINDS[kind].is_shared_file else ():
            found[side.workspace, side.path, workspaces] = episode
    return found


def branch_names(collision: Collision) -> list[str]:
    return [f"{side.workspace}:{side.branch}" for side in collision.sides]


def is_other_work(pod: Pod, episode: Episode, collision: Collision) -> bool:
    """Whether what its members were told of is still parked, and another change now collides there too."""
    earlier = episode.collision
    if earlier.held != "parked" or collision.held or collision.severity == "info":
        return False
    if branches_of(earlier) == branches_of(collision):
        return False
    before = {side.workspace: side.branch for side in earlier.sides}
    for side, name in zip(collision.sides, branch_names(collision), strict=True):
        workspace = pod.workspaces[side.workspace]
        for parked in workspace.parked if name not in episode.earlier else ():
            if side.branch != parked.work.checkout.branch == before.get(side.workspace, side.branch):
                now, then = (line.footprint.present.get(side.path) for line in (workspace, parked))
                if not (now and then) or set(edits_of(now)).isdisjoint(edits_of(then)):
                    return True
    return False


def became_certain(episode: Episode, collision: Collision) -> bool:
    """Memory made a warning critical. That git will now conflict is still news, and so a new episode."""
    return collision.conflict and not collision.held and episode.told == "critical" and not episode.told_conflict


def is_separate(pod: Pod, episode: Episode, collision: Collision, at: datetime) -> bool:
    """Whether more collides in the file than its members have dealt with. A card that still waits just says so."""
    raised = pod.interventions.get(episode.intervention or "")
    if episode.told is None or episode.quieted or collision.held or (raised and not raised.outcomes):
        return False
    is_as_bad = collision.weight == (RANK[episode.told], episode.told_conflict)
    return is_as_bad and collision.kind in SEEN_IN_GIT and has_another(pod, episode.spots, collision, at)


def continuing(collision: Collision, earlier: Collision) -> Collision:
    """Keep what would otherwise depend on who reported last. But whoever makes it worse has come second to that."""
    if collision.kind not in SEEN_IN_GIT:
        return collision
    is_kept = KINDS[collision.kind].pairs_checkouts and earlier.unpushed == collision.unpushed
    target = earlier.target if is_kept else collision.target
    collision = replace(collision, repo=earlier.repo, repo_id=earlier.repo_id, target=target)
    if KINDS[collision.kind].is_duplicate and earlier.severity == "warn" and not collision.held:
        # A likeness wavers with every save. While it lasts at all, its card does.
        collision = replace(collision, severity="warn")
    if earlier.landed and (collision.landed or len(collision.sides) == 1):
        return replace(collision, kind=earlier.kind, landed=True, sides=(earlier.sides[0], collision.sides[-1]))
    worse = (collision.conflict, RANK[collision.severity]) > (earlier.conflict, RANK[earlier.severity])
    first, second = collision.sides[0], collision.sides[-1]
    swapped = earlier.sides[0].workspace == second.workspace or earlier.sides[-1].workspace == first.workspace
    swapped &= first.workspace != second.workspace
    return replace(collision, sides=collision.sides[::-1]) if swapped and (earlier.held or not worse) else collision


def gist(collision: Collision) -> tuple[object, ...]:
    """A change in this is news for the activity stream."""
    return collision.severity, collision.cause, collision.held, collision.path, collision.topic


def details(collision: Collision) -> tuple[object, ...]:
    """All else that a card says, apart from line numbers, which `drift` follows."""
    sides = collision.sides if collision.kind in SEEN_IN_GIT else ()
    whose = [(side.workspace, side.branch, side.rebase, side.status == "renamed" and side.path) for side in sides]
    about = collision.symbols, collision.seen_before, collision.driver, collision.target, collision.breakage
    return sorted(whose, key=str), *about, collision.alike
