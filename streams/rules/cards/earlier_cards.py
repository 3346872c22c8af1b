"""Finds the card on which a member has been told of a conflict already, though with another party or checkout."""

from schemas.domain.collisions import RANK, Collision, Side
from schemas.domain.kinds import KINDS
from schemas.domain.work import spans
from streams.rules.detectors.file import between
from streams.rules.detectors.interface import Evidence
from streams.rules.detectors.task import party_of
from streams.rules.prediction.lines import edits_of
from streams.rules.state.pod import Episode, Pod


class EarlierCards:
    """For one batch of collisions, during which no work changes."""

    def __init__(self, pod: Pod) -> None:
        self.pod = pod
        self._now: dict[tuple[str, ...], dict[str, Collision]] = {}
        self._told: dict[str, dict[str, list[Episode]]] = {}

    def card_of(self, member: str, collision: Collision) -> str | None:
        """The card that told this member of the same lines. The main branch counts as one more party to them."""
        if card := self._same_change(member, collision) if collision.alike else None:
            return card
        if KINDS[collision.kind].is_duplicate:
            return None
        if collision.breaks:
            return self._same_name(member, collision)
        for side in (side for side in collision.sides if side.member == member):
            for episode in self._told_of(side.workspace).get(collision.path, ()):
                raised = self.pod.interventions[episode.intervention or ""]
                earlier = episode.collision
                # A card that was put away says nothing of a teammate, but its work may well be what has landed.
                counts = member not in raised.muted and (KINDS[collision.kind].is_private or not earlier.held)
                is_as_bad = (RANK[episode.told], episode.told_conflict and earlier.conflict) >= collision.weight
                if counts and is_as_bad and member in raised.cards and self._meets(side, earlier):
                    return raised.cards[member]
        return self._left(member, collision) if KINDS[collision.kind].is_private else self._copied(member, collision)

    def _same_change(self, member: str, collision: Collision) -> str | None:
        """A card that is as bad, and says or will now say that these two look alike. One may have landed since."""
        pair = {side.workspace for side in collision.sides}
        is_own = KINDS[collision.kind].is_duplicate
        tasks = [party_of(task.id) for task in self.pod.tasks.values() if task.workspace in pair] if is_own else []
        for party in (collision.sides[-1].workspace, *tasks):
            for episode in self.pod.episodes_of(party):
                raised = self.pod.interventions.get(episode.intervention or "")
                earlier = episode.collision
                if not raised or member not in raised.cards or member in raised.muted or episode.shelved:
                    continue
                parties = {side.workspace for side in earlier.sides}
                if party in tasks:
                    is_about_it = parties <= {*tasks} and not episode.gone
                elif KINDS[collision.kind].is_private and earlier.alike:
                    is_about_it = bool(earlier.alike.commit) or episode.gone or earlier.path == collision.path
                else:
                    is_about_it = parties == pair and bool(earlier.alike) and not episode.eased_at
                is_as_bad = (RANK[episode.told], episode.told_conflict) >= collision.weight
                if is_about_it and is_as_bad and (is_own or KINDS[earlier.kind].is_duplicate):
                    return raised.cards[member]
        return None

    def _same_name(self, member: str, collision: Collision) -> str | None:
        """The card for a merge that breaks over the same name, which may have reached the main branch since."""
        for side in (side for side in collision.sides if side.member == member):
            for episode in self.pod.episodes_of(side.workspace):
                raised = self.pod.interventions.get(episode.intervention or "")
                earlier = episode.collision
                is_open = earlier.breaks and not (episode.gone or earlier.held)
                if raised and is_open and earlier.symbols == collision.symbols and member not in raised.muted:
                    return raised.cards.get(member)
        return None

    def _copied(self, member: str, collision: Collision) -> str | None:
        """The card for the same edits in another checkout of their author's, as after a squash or a cherry-pick."""
        for stays, copy in (collision.sides, collision.sides[::-1]):
            for episode in self._told_of(stays.workspace).get(collision.path, ()):
                raised = self.pod.interventions[episode.intervention or ""]
                earlier = episode.collision
                source = earlier.sides[-1 if earlier.sides[0].workspace == stays.workspace else 0]
                is_as_bad = (RANK[episode.told], episode.told_conflict) >= collision.weight
                is_elsewhere = source.member == copy.member and source.workspace != copy.workspace
                if is_as_bad and is_elsewhere and member not in raised.muted and self._is_copy(copy, source):
                    return raised.cards.get(member)
        return None

    def _is_copy(self, copy: Side, source: Side) -> bool:
        workspace = self.pod.workspaces.get(source.workspace)
        holder = self.pod.workspaces.get(copy.workspace)
        file = holder.footprint.present.get(copy.path) if holder else None
        if not (workspace and file):
            return False
        contested = (hunk for hunk, span in zip(file.hunks, spans(file.hunks), strict=True) if span in copy.lines)
        edits = {hunk.digest for hunk in contested} or {file.digest}
        originals = (line.footprint.present.get(source.path) for line in (workspace, *workspace.parked))
        return any(edits <= {one.digest, *(hunk.digest for hunk in one.hunks)} for one in originals if one)

    def _left(self, member: str, collision: Collision) -> str | None:
        """The card for a teammate's edits that went away, if they are what the main branch has now."""
        left = self.pod.left.get(f"{member}/{collision.path}")
        workspace = self.pod.workspaces[collision.sides[0].workspace]
        on_main = workspace.on_main.get(collision.path)
        return left.card if left and on_main and not set(left.edits).isdisjoint(edits_of(on_main)) else None

    def _told_of(self, workspace: str) -> dict[str, list[Episode]]:
        if workspace not in self._told:
            found = self._told[workspace] = {}
            for episode in self.pod.episodes_of(workspace):
                collision = episode.collision
                if (
                    episode.intervention in self.pod.interventions
                    and KINDS[collision.kind].is_shared_file
                    and not episode.gone
                ):
                    found.setdefault(collision.path, []).append(episode)
        return self._told[workspace]

    def _meets(self, side: Side, earlier: Collision) -> bool:
        """Whether that covers all of this side's lines. Its numbers may lag, so they are worked out again."""
        pair = tuple(one.workspace for one in earlier.sides)
        if pair not in self._now:
            first, second = map(self.pod.workspaces.get, pair)
            self._now[pair] = {one.path: one for one in between(first, second, Evidence())} if first and second else {}
        if (now := self._now[pair].get(earlier.path)) is None or earlier.landed or now.conflict < earlier.conflict:
            return False
        known = next(one.lines for one in now.sides if one.workspace == side.workspace)
        return not known or all(any(a <= d and c <= b for a, b in known) for c, d in side.lines)
