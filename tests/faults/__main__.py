"""`python -m tests.faults`: the command line of `make faults`."""

import asyncio
import json
import logging
import os
import shutil
import signal
import sys
import tempfile
import time
from pathlib import Path

import click

from tests.faults import plan
from tests.faults.cluster import PARTITIONS, ROOT, Cluster, without_chain_check
from tests.faults.run import Run

EXAMPLES = 3
POSITIVE = click.IntRange(1)


@click.command(context_settings={"show_default": True})
@click.option("--seed", default=1, help="Decides the faults and the edits, though not their timing.")
@click.option("--faults", default=100, type=POSITIVE)
@click.option("--signals", default=100_000, type=POSITIVE, help="At least so many are acknowledged.")
@click.option("--together", default=3, type=POSITIVE, help="How many faults overlap.")
@click.option("--only", multiple=True, type=click.Choice(plan.KINDS), help="Only this kind of fault. May be repeated.")
@click.option("--minutes", default=90, type=POSITIVE, help="The run fails if it takes longer.")
@click.option("--without-chain-check", "unchained", is_flag=True, help="Run a copy of the product that lacks it.")
@click.option("--json", "as_json", is_flag=True, help="Print the result as JSON.")
def main(seed, faults, signals, together, only, minutes, unchained, as_json):
    """Load a deployment on loopback, break it, heal it and check it. Exits with 1 after any violation."""
    if any(kind.startswith("remove") and kind.replace("remove", "add") not in only for kind in only):
        raise click.UsageError("Removing workers needs --only for adding them too, or none would be left.")
    _isolate()
    started, folder = time.monotonic(), Path(tempfile.mkdtemp(prefix="podmate-faults-"))

    def say(text):
        click.echo(f"{time.monotonic() - started:5.0f} s  {text}", err=True)

    say(f"seed {seed}, in {folder}")
    cluster = Cluster(folder, without_chain_check(folder / "source") if unchained else ROOT)
    run = Run(cluster, seed, plan.rounds(seed, faults, together, only or plan.KINDS), signals, say)
    try:
        cluster.start_stores()
        asyncio.run(run.carry_out(60 * minutes))
    finally:
        cluster.stop()
    if run.violations:
        say(f"the data and the logs are kept in {folder}")
    else:
        shutil.rmtree(folder)
    _print(run, run.figures | {"seconds": round(time.monotonic() - started)}, as_json)
    sys.exit(bool(run.violations))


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


def _print(run, figures, as_json):
    found = {name: {"count": len(all_), "examples": all_[:EXAMPLES]} for name, all_ in run.violations.items()}
    if as_json:
        click.echo(json.dumps({"figures": figures, "struck": run.struck, "violations": found}))
        return
    for name, value in figures.items():
        click.echo(f"{value:>9,}  {name}")
    for name, violation in found.items():
        click.echo(f"VIOLATION: {name} ({violation['count']:,})")
        for example in violation["examples"]:
            click.echo(f"    {example}")
    if not found:
        click.echo("No violation.")


if __name__ == "__main__":
    main()
