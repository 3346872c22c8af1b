"""Which episode a collision belongs to, as work moves between branches and worktrees, or onto the main branch."""

from collections.abc import Iterable

from msgspec.structs import replace

from schemas.collisions import RANK, SEEN_IN_GIT, Collision
from streams.rules.lines import edits_of
from streams.rules.state import Episode, Pod

Key = tuple[str, str, frozenset[str]]


def key_of(collision: Collision) -> Key:
    """The workspaces imply the repository."""
    if collision.kind == "research":
        return research_key(collision.path, *collision.engineers)
    if collision.landed:
        return "main", collision.path, frozenset([collision.sides[-1].workspace])
    subject = "" if collision.kind == "task" else collision.path
    return collision.kind, subject, frozenset(side.workspace for side in collision.sides)


def research_key(path: str, editor: str, researcher: str) -> Key:
    """By member and file name, so the episode goes on when a file that was only seen on a screen is saved."""
    return "research", path.rpartition("/")[2], frozenset([f"{editor}/{researcher}"])


def branches_of(collision: Collision) -> Key:
    """Like its key, but the same in whichever worktrees the branches are."""
    kind, path, _ = key_of(collision)
    sides = collision.sides[-1:] if collision.landed else collision.sides
    return (
        kind,
        f"{collision.repo}:{path}",
        frozenset(f"{side.member}:{side.branch or side.workspace}" for side in sides),
    )


def strays(pod: Pod, paired: list[tuple[Collision, Episode | None]]) -> dict[Key, Episode]:
    """The episodes that a branch may bring along to another worktree: those of work that is parked or just gone."""
    new = [collision for collision, episode in paired if not episode and collision.kind in SEEN_IN_GIT]
    if not new:
        return {}
    taken = {episode.id for _, episode in paired if episode}
    members = tuple({f"{collision.sides[-1].member}/" for collision in new})
    return {
        branches_of(episode.collision): episode
        for party in sorted(party for party in pod.filed if party.startswith(members))
        for episode in pod.episodes_of(party)
        if episode.told and episode.id not in taken and (episode.gone or episode.collision.held == "parked")
    }


def renamed(episodes: Iterable[Episode]) -> dict[tuple[str, str, frozenset[str]], Episode]:
    """Each by the name that a side has for its file, which stays when only the other side renames it."""
    found = {}
    for episode in episodes:
        kind, _, workspaces = key_of(episode.collision)
        for side in episode.collision.sides if kind == "file" else ():
            found[side.workspace, side.path, workspaces] = episode
    return found


def branch_names(collision: Collision) -> list[str]:
    return [f"{side.workspace}:{side.branch}" for side in collision.sides]


def is_other_work(pod: Pod, episode: Episode, collision: Collision) -> bool:
    """Whether what its members were told of is still parked, and another change now collides there too."""
    earlier = episode.collision
    if earlier.held != "parked" or collision.held or collision.severity == "info":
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


def continuing(collision: Collision, earlier: Collision) -> Collision:
    """Keep what would otherwise depend on who reported last. But whoever makes it worse has come second to that."""
    if collision.kind not in SEEN_IN_GIT:
        return collision
    collision = replace(collision, repo=earlier.repo, repo_id=earlier.repo_id)
    if earlier.landed:
        return replace(collision, kind="file", landed=True, sides=(earlier.sides[0], collision.sides[-1]))
    worse = (collision.conflict, RANK[collision.severity]) > (earlier.conflict, RANK[earlier.severity])
    first, second = collision.sides[0], collision.sides[-1]
    swapped = earlier.sides[0].workspace == second.workspace or earlier.sides[-1].workspace == first.workspace
    return replace(collision, sides=collision.sides[::-1]) if swapped and (earlier.held or not worse) else collision


def gist(collision: Collision) -> tuple[object, ...]:
    """Line numbers move with every keystroke, and the log has them in the work itself."""
    whose = [(side.workspace, side.branch) for side in collision.sides if collision.kind in SEEN_IN_GIT]
    how = collision.severity, collision.cause, collision.held, collision.seen_before
    return how, sorted(whose, key=str), collision.symbols, collision.path, collision.topic
