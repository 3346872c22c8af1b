"""Git's merge is the judge of generated histories. `make bench ARGS=tangles` runs many more of them."""

import pytest

from connectors.git.work.worktrees import Checkouts
from podmate.laptop.comparing.check import check
from podmate.laptop.comparing.naming import Named
from tests.support.generated.tangles import Tangle, score
from tests.support.repos import reported


@pytest.mark.parametrize("first", range(0, 12, 4))
def test_no_tangled_history_gets_a_false_all_clear_or_a_false_alarm(tmp_path, first):
    conflicts = 0
    for seed in range(first, first + 4):
        (tmp_path / str(seed)).mkdir()
        tangle = Tangle(tmp_path / str(seed), seed)
        truth, repos = tangle.truth(), [*tangle.branches.values()]
        conflicts += len(truth.conflicts)
        assert not any(score(truth, check(Named(Checkouts.named([repo.root for repo in repos]))).collisions)), (
            "\n".join(tangle.story)
        )
        from_reports = score(truth, reported(*repos))
        assert not (from_reports.missed or from_reports.false_alarms), "\n".join(tangle.story)
    assert conflicts
