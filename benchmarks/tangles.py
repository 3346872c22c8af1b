"""How `check`, and the rules on sidecars' reports alone, do on generated histories that git's merge judges."""

from collections import Counter
from shutil import rmtree

from connectors.git.work.worktrees import Checkouts
from podmate.laptop.comparing.check import check
from podmate.laptop.comparing.naming import Named
from tests.support.generated.tangles import Score, Tangle, score
from tests.support.repos import reported

HISTORIES = 200


def tangles(folder, _repo):
    real, counts = Counter(), Counter()
    for seed in range(HISTORIES):
        (place := folder / str(seed)).mkdir()
        tangle = Tangle(place, seed)
        truth, repos = tangle.truth(), [*tangle.branches.values()]
        real.update(histories=bool(truth.conflicts), conflicts=len(truth.conflicts))
        found = {
            "check": check(Named(Checkouts.named([repo.root for repo in repos]))).collisions,
            "reports": reported(*repos),
        }
        for source, collisions in found.items():
            for kind, keys in score(truth, collisions)._asdict().items():
                counts[source, kind] += len(keys)
                if keys:
                    print(f"  seed {seed}, {source}: {len(keys)} {kind.replace('_', ' ')}")
        rmtree(place)
    print(f"{HISTORIES} histories, {real['histories']} with {real['conflicts']} conflicts in all")
    for source in ("check", "reports"):
        print(f"  {source}: " + ", ".join(f"{counts[source, kind]} {kind.replace('_', ' ')}" for kind in Score._fields))
