"""`python -m tests.faults`: the command line of `make faults`."""

import asyncio
import json
import logging
import os
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

import click

from tests.faults import plan
from tests.faults.cluster import PARTITIONS, ROOT, Cluster
from tests.faults.replicated import deployment, machines, upgrade
from tests.faults.run import Run
from tests.faults.safeguards import SAFEGUARDS, without

EXAMPLES = 3
POSITIVE = click.IntRange(1)
KINDS, ORDERS = click.Choice(plan.CLUSTER_KINDS), click.Choice(upgrade.ORDERS)


@click.command(context_settings={"show_default": True})
@click.option("--seed", default=1, help="Decides the faults and the edits, though not their timing.")
@click.option("--faults", default=100, type=POSITIVE)
@click.option("--signals", default=100_000, type=POSITIVE, help="At least so many are acknowledged.")
@click.option("--saves", default=2, type=click.IntRange(0), help="Plain saves after each report straight to Kafka.")
@click.option("--together", default=3, type=POSITIVE, help="How many faults overlap.")
@click.option("--only", multiple=True, type=KINDS, help="Only this kind of fault. May be repeated.")
@click.option("--minutes", default=90, type=POSITIVE, help="The run fails if it takes longer.")
@click.option("--cluster", is_flag=True, help="Three of each store and two of all else, in network namespaces.")
@click.option("--upgrade", "order", type=ORDERS, is_flag=False, flag_value="documented", help="Begin on the release.")
@click.option("--broker-away", is_flag=True, help="One broker is down while the topics are created.")
@click.option("--without", "lacking", type=click.Choice(SAFEGUARDS), help="Run a copy of the product that lacks it.")
@click.option("--without-chain-check", is_flag=True, help="The same as --without chain-check.")
@click.option("--json", "as_json", is_flag=True, help="Print the result as JSON.")
@click.option("--inside", type=Path, hidden=True, help="The folder, for the part of a run that is in its namespaces.")
def main(cluster, inside, without_chain_check, **options):
    """Load a deployment, break it, heal it and check it. Exits with 1 after any violation."""
    only = options["only"]
    if any(kind.startswith("remove") and kind.replace("remove", "add") not in only for kind in only):
        raise click.UsageError("Removing workers needs --only for adding them too, or none would be left.")
    if not cluster and (options["order"] or options["broker_away"] or {*only} - {*plan.KINDS}):
        raise click.UsageError(
            "--upgrade, --broker-away and the faults that strike one machine of several, need --cluster."
        )
    if without_chain_check:
        options["lacking"] = "chain-check"
    _isolate()
    if inside:
        sys.exit(_run(deployment.Replicated, plan.CLUSTER_KINDS, inside, **options))
    if cluster:
        if reason := machines.why_not():
            raise click.UsageError(f"--cluster cannot make its namespaces: {reason}.")
        if options["order"] and not upgrade.has_release():
            raise click.UsageError(f"--upgrade {upgrade.NO_HISTORY}.")
        deployment.install()
    folder, failed = Path(tempfile.mkdtemp(prefix="podmate-faults-")), True
    try:
        failed = _run_apart(folder) if cluster else _run(Cluster, plan.KINDS, folder, **options)
    except KeyboardInterrupt:
        failed = False
        raise
    finally:
        if failed:
            click.echo(f"The {'logs' if cluster else 'data and the logs'} are kept in {folder}", err=True)
        else:
            shutil.rmtree(folder)
    sys.exit(bool(failed))


def _run_apart(folder):
    command = [*machines.apart(), sys.executable, "-m", "tests.faults", f"--inside={folder}", *sys.argv[1:]]
    direct = {"NO_PROXY": "*", "no_proxy": "*"}
    process = subprocess.Popen(command, cwd=ROOT, env=os.environ | direct, start_new_session=True)
    try:
        return process.wait()
    finally:
        process.kill()
        process.wait()


def _run(
    kind, kinds, folder, seed, faults, signals, saves, together, only, minutes, order, broker_away, lacking, as_json
):
    """Whether there was a violation."""
    started = time.monotonic()

    def say(text):
        click.echo(f"{time.monotonic() - started:5.0f} s  {text}", err=True)

    say(f"seed {seed}, in {folder}")
    source = without(lacking, folder / "source") if lacking else ROOT
    cluster = kind(folder, upgrade.released(folder / "released") if order else source)
    upgrading = order and partial(upgrade.upgrade, cluster, order=order, source=source, say=say)
    run = Run(cluster, seed, plan.rounds(seed, faults, together, only or kinds), signals, saves, say, upgrading)
    try:
        cluster.start_stores()
        asyncio.run(run.carry_out(60 * minutes, broker_away))
        cpu = cluster.cpu_seconds()
    finally:
        cluster.stop()
    _print(run, run.figures | {"seconds": round(time.monotonic() - started)}, cpu, as_json)
    return bool(run.violations)


def _isolate():
    """No setting of the user's can point a process at a server that this run did not start."""
    for name in [name for name in os.environ if name.startswith(("PODMATE_", "GEMINI_", "LIVEKIT_"))]:
        if name != "PODMATE_CACHE":
            del os.environ[name]
    os.environ["PODMATE_PARTITIONS"] = str(PARTITIONS)
    # It reports each of the outages that we cause, many times over.
    logging.getLogger("aiokafka").setLevel(logging.CRITICAL)
    signal.signal(signal.SIGINT, signal.default_int_handler)
    signal.signal(signal.SIGTERM, lambda *_: signal.raise_signal(signal.SIGINT))


def _print(run, figures, cpu, as_json):
    found = {name: {"count": len(all_), "examples": all_[:EXAMPLES]} for name, all_ in run.violations.items()}
    if as_json:
        click.echo(json.dumps({"figures": figures, "cpu_seconds": cpu, "struck": run.struck, "violations": found}))
        return
    for name, value in figures.items():
        click.echo(f"{value:>9,}  {name}")
    click.echo(f"CPU seconds: {', '.join(f'{kind} {seconds:,}' for kind, seconds in cpu.items())}")
    for name, violation in found.items():
        click.echo(f"VIOLATION: {name} ({violation['count']:,})")
        for example in violation["examples"]:
            click.echo(f"    {example}")
    if not found:
        click.echo("No violation.")


if __name__ == "__main__":
    main()
