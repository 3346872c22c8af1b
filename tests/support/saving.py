"""The log of a pod that mostly saves, with everything else that touches the same documents in between."""

import random

from msgspec.structs import replace

from schemas import signals
from tests.support.given import Given, edit


def saving(seed, members, files, length):
    chance, names = random.Random(seed), [f"member{n}" for n in range(members)]
    given, work = Given(*names), {}
    for turn in range(length):
        member, workspace, roll = chance.choice(names), chance.choice(["laptop"] * 5 + ["agent"]), chance.random()
        given.seconds += chance.choice([0, 1, 7])
        mine = work.setdefault((member, workspace), {})
        path = chance.choice([*mine]) if mine and roll > 0.2 else f"{chance.randrange(files)}.py"
        if roll < 0.02:
            given.sees(member, "research", topic=f"Topic {turn}")
        elif roll < 0.03:
            given.when(chance.choice([signals.PauseAsked(member, 30), signals.ResumeAsked(member)]))
        elif roll < 0.05 and given.cards:
            card = chance.choice(given.cards)
            given.when(signals.Answered(card.engineers[0], card.id, chance.choice(["accepted", "dismissed"])))
        else:
            mine[path] = _retyped(chance, mine.get(path), edit(10 * (names.index(member) % 5 + 1), turn, path))
            if roll > 0.95:
                del mine[path]
            elif roll > 0.93:
                mine[path] = replace(mine[path], status="undone", hunks=())
            given.reports(member, *(mine[path] for path in sorted(mine)), workspace=workspace)
    return given.log


def _retyped(chance, before, file):
    """The file has a second hunk far below. One of the two gets other text, and now and then another line."""
    (typed,) = file.hunks
    if not (before and before.hunks):
        return replace(file, hunks=(typed, replace(typed, start=900, end=901, new_start=900, new_end=901)))
    (upper, lower), longer = before.hunks, chance.random() < 0.2
    if chance.random() < 0.3:
        return replace(file, hunks=(upper, replace(lower, digest=typed.digest, new_end=lower.new_end + longer)))
    upper = replace(upper, digest=typed.digest, new_end=upper.new_end + longer)
    lower = replace(lower, new_start=lower.new_start + longer, new_end=lower.new_end + longer)
    return replace(file, hunks=(upper, lower))
