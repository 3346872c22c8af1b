"""Short runs on real processes. CI has time only for the first."""

import json
import os
import subprocess
import sys
from itertools import accumulate

import pytest

from tests.faults import plan
from tests.faults.cluster import ROOT
from tests.faults.replicated import machines, upgrade
from tests.faults.safeguards import SAFEGUARDS, without

pytestmark = pytest.mark.timeout(2400)


def run(*options, only=(), code=0):
    options = [*options, *(f"--only={kind}" for kind in only), *[f"--faults={len(only)}"] * bool(only)]
    command = [sys.executable, "-m", "tests.faults", *options, "--minutes=35", "--json"]
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True)
    assert done.returncode == code and done.stdout, done.stdout + done.stderr
    return json.loads(done.stdout)


def needs(reason):
    if reason:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)


@pytest.fixture
def namespaces():
    needs((reason := machines.why_not()) and f"cannot make namespaces: {reason}")


def test_a_cluster_serves_and_loses_nothing_while_machines_fail(namespaces):
    kinds = ("isolate-kafka", "split-mongo", "kill-gateway", "kill-decide")
    result = run("--cluster", "--signals=1200", "--together=6", only=kinds)

    assert (result["violations"], result["struck"]) == ({}, dict.fromkeys(kinds, 1))
    assert result["figures"]["signals acknowledged"] >= 1200
    assert all(result["figures"][name] for name in ("interventions", "answers", "tasks", "webhooks delivered"))


@pytest.mark.long
def test_every_kind_of_fault_leaves_no_violation_in_a_cluster(namespaces):
    result = run("--cluster", "--broker-away", f"--faults={len(plan.CLUSTER_KINDS)}", "--signals=10000")
    assert (result["violations"], result["struck"]) == ({}, dict.fromkeys(plan.CLUSTER_KINDS, 1))


@pytest.mark.long
def test_an_upgrade_in_the_documented_order_loses_nothing(namespaces):
    needs(not upgrade.has_release() and upgrade.NO_HISTORY)
    result = run("--cluster", "--upgrade", "--seed=3", "--signals=1000", only=["kill-gateway"])
    assert (result["violations"], result["struck"]) == ({}, {"upgrade": 1, "kill-gateway": 1})
    assert result["figures"]["plans"]


@pytest.mark.long
def test_a_token_is_lost_without_the_majority(namespaces):
    result = run("--cluster", "--without=majority", "--signals=500", only=["split-mongo"], code=1)
    assert "acknowledged token lost" in result["violations"]


@pytest.mark.long
def test_every_kind_of_fault_leaves_no_violation():
    result = run(f"--faults={len(plan.KINDS)}", "--signals=1500", "--together=6", "--seed=371")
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

    assert (takes_it(ROOT), takes_it(without("chain-check", tmp_path))) == ("False\n", "True\n")


@pytest.mark.parametrize("safeguard", SAFEGUARDS)
def test_each_safeguard_can_still_be_taken_out(safeguard, tmp_path):
    name = SAFEGUARDS[safeguard][0]
    assert (without(safeguard, tmp_path) / name).read_text() != (ROOT / name).read_text()
