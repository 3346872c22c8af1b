"""What a seed decides: which faults strike, in which order, together with which others, and for how long."""

from random import Random
from typing import NamedTuple

STAGES = ("decide", "project", "publish")
ALL_STAGES = (*STAGES, "match", "vision", "deliver")
KINDS = (
    *(f"{action}-{stage}" for action in ("kill", "pause") for stage in STAGES),
    *(f"{action}-{stage}" for action in ("add", "remove") for stage in ("decide", "project")),
    *("kill-kafka", "kill-mongo", "kill-gateway", "interrupt-rebuild"),
    *("feed-duplicate", "feed-late", "feed-malformed", "feed-unknown-version"),
)
_CUTS = ("isolate", "mute", "deafen")
CLUSTER_KINDS = (
    *KINDS,
    *(f"{action}-{store}" for action in ("pause", *_CUTS, "split", "fill") for store in ("kafka", "mongo")),
    *(f"{action}-{target}" for action in _CUTS for target in ("gateway", "decide", "project")),
    *("strand-kafka", "fill-decide", "isolate-publish", "kill-match", "kill-vision", "kill-deliver"),
)


class Fault(NamedTuple):
    """It strikes `delay` seconds into its round, and lasts `seconds`. `seed` makes its smaller choices."""

    kind: str
    delay: float
    seconds: float
    seed: int

    @property
    def action(self):
        return self.kind.partition("-")[0]

    @property
    def target(self):
        return self.kind.partition("-")[2]


def rounds(seed, count, together, kinds=KINDS):
    """The faults of a round overlap, and have a target each. No kind comes again before every other has come."""
    random, order = Random(seed), []
    while len(order) < count:
        deck = random.sample(kinds, len(kinds))
        # Adding comes first, so that a stage always has two workers or more.
        for stage in STAGES:
            add, remove = f"add-{stage}", f"remove-{stage}"
            if remove in deck:
                first, second = sorted(map(deck.index, (add, remove)))
                deck[first], deck[second] = add, remove
        order += deck
    waiting = [
        Fault(kind, random.uniform(0, 2), random.choice((0, 1, 4)), random.getrandbits(32)) for kind in order[:count]
    ]
    planned = []
    while waiting:
        first = {}
        for fault in waiting:
            first.setdefault(fault.target, fault)
        planned.append(list(first.values())[:together])
        waiting = [fault for fault in waiting if fault not in planned[-1]]
    return planned
