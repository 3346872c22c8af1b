"""The short run: every kind of fault once, on real processes."""

import json
import subprocess
import sys
from itertools import accumulate

import pytest

from tests.faults import plan
from tests.faults.cluster import ROOT, without_chain_check


@pytest.mark.timeout(1200)
def test_every_kind_of_fault_leaves_no_violation():
    options = [f"--faults={len(plan.KINDS)}", "--signals=1500", "--together=6", "--seed=371", "--minutes=15", "--json"]
    done = subprocess.run([sys.executable, "-m", "tests.faults", *options], cwd=ROOT, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    result = json.loads(done.stdout)
    figures = result["figures"]

    assert (result["violations"], result["struck"]) == ({}, dict.fromkeys(plan.KINDS, 1))
    assert figures["signals acknowledged"] >= 1500
    assert figures["signals through the gateway"] and figures["interventions"] > 50 and figures["interventions shown"]


@pytest.mark.parametrize("seed", range(5))
def test_a_seed_gives_one_plan_in_which_a_stage_keeps_two_workers(seed):
    rounds = plan.rounds(seed, 100, 3)
    faults = [fault for together in rounds for fault in together]

    assert rounds == plan.rounds(seed, 100, 3) != plan.rounds(seed + 1, 100, 3)
    assert (len(faults), {fault.kind for fault in faults}) == (100, set(plan.KINDS))
    assert all(len({fault.target for fault in together}) == len(together) <= 3 for together in rounds)
    for stage in plan.STAGES:
        added = accumulate((fault.kind == f"add-{stage}") - (fault.kind == f"remove-{stage}") for fault in faults)
        assert min(added) >= 0


def test_the_copy_without_the_chain_check_takes_a_fork_that_the_product_drops(tmp_path):
    fork = (
        "from schemas.log import Cursor, advance; from tests.support.given import Given;"
        "print(advance(Cursor(1, 'ab'), 1, Given('ann').log[0])[1] is not None)"
    )

    def takes_it(source):
        env = {"PYTHONPATH": f"{source}:{ROOT}"}
        return subprocess.run([sys.executable, "-P", "-c", fork], env=env, capture_output=True, text=True).stdout

    assert (takes_it(ROOT), takes_it(without_chain_check(tmp_path))) == ("False\n", "True\n")
