"""`podmate eval`: scores the shipped matchers and screen reader on labelled sets."""

from pathlib import Path

import click

from podmate.terminal import json_option

_file = click.argument("path", type=click.Path(exists=True, dir_okay=False, path_type=Path))


@click.group(name="eval")
def eval() -> None:
    """Score the shipped matcher or reader. With --json, print a line for each row, and need no labels."""


@eval.command()
@_file
@json_option
def tasks(path: Path, as_json: bool) -> None:
    """Score duplicate-task detection on JSON Lines of {"a", "b", "duplicate"}."""
    from podmate.tools.evaluation.tasks import evaluate

    evaluate(path, as_json)


@eval.command()
@_file
@json_option
def research(path: Path, as_json: bool) -> None:
    """Score research overlap on JSON Lines of {"topic", "source", "path", "symbols", "imports", "overlap"}."""
    from podmate.tools.evaluation.research import evaluate

    evaluate(path, as_json)


@eval.command()
@click.argument("path", type=click.Path(exists=True, path_type=Path))
@json_option
def frames(path: Path, as_json: bool) -> None:
    """Score the screen reader on a folder of JPEGs and PNGs, labelled in its labels.jsonl."""
    from podmate.tools.evaluation.frames import evaluate

    evaluate(path, as_json)
