import logging
import os
import platform
import signal
import tempfile
from pathlib import Path

import click

from benchmarks import (
    accuracy,
    breaks,
    duplicates,
    editor,
    fairness,
    gateway,
    growth,
    history,
    hooks,
    laptop,
    names,
    nudges,
    pipeline,
    pushed,
    rules,
    sketches,
    tangles,
    tasks,
    throughput,
    weeks,
)

BENCHMARKS = {
    "nudges": nudges.nudges,
    "fairness": fairness.fairness,
    "gateway": gateway.gateway,
    "throughput": throughput.throughput,
    "pod-size": rules.pod_size,
    "history": history.history,
    "failover": history.failover,
    "check": laptop.check,
    "pipeline": pipeline.pipeline,
    "growth": growth.growth,
    "sidecar": laptop.sidecar,
    "tasks": tasks.tasks,
    "hooks": hooks.hooks,
    "keystroke": editor.keystroke,
    "editor-news": editor.news,
    "tangles": tangles.tangles,
    "breaks": breaks.breaks,
    "names": names.names,
    "sketches": sketches.sketches,
    "pushed": pushed.pushed,
    "pull-requests": pushed.pull_requests,
}


@click.command()
@click.argument("chosen", metavar="[NAMES]...", nargs=-1, type=click.Choice(list(BENCHMARKS)))
@click.option("--repo", type=click.Path(exists=True, path_type=Path), help="Clone this instead of making one up.")
@click.option("--pairs", nargs=2, multiple=True, type=click.Path(exists=True, path_type=Path), metavar="REPO FILE")
@click.option("--edits", nargs=2, multiple=True, type=click.Path(exists=True, path_type=Path), metavar="REPO FILE")
@click.option(
    "--duplicates", "same", nargs=2, multiple=True, type=click.Path(exists=True, path_type=Path), metavar="REPO FILE"
)
@click.option(
    "--week", "mondays", multiple=True, type=click.DateTime(["%Y-%m-%d"]), help="Its first day. Needs --repo."
)
def main(chosen, repo, pairs, edits, same, mondays):
    """Run these benchmarks, or all.

    With --pairs, --edits or --duplicates, score conflicts, breaks or the same change over those labelled files. With
    --week, list the pull requests of that week that look like the same change.
    """
    print(f"{platform.platform()}, {os.cpu_count()} cores, Python {platform.python_version()}")
    # It warns at every connection, though the password stays on loopback.
    logging.getLogger("aiokafka.conn").setLevel(logging.ERROR)
    # A shell starts background jobs with SIGINT ignored, and the servers would inherit that.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    if pairs:
        accuracy.pooled(pairs)
        return
    if edits:
        breaks.labelled(edits)
        return
    if same:
        duplicates.labelled(same)
        return
    if mondays:
        if not repo:
            raise click.UsageError("--week needs --repo.")
        weeks.alike(repo, mondays)
        return
    for name in chosen or BENCHMARKS:
        with tempfile.TemporaryDirectory(prefix="podmate-bench-") as folder:
            BENCHMARKS[name](Path(folder).resolve(), repo and repo.resolve())


main()
