"""`podmate schema`."""

import click

from podmate.terminal import print_json
from schemas.catalog import CATALOG, json_schema
from schemas.errors import PodmateError


@click.command()
@click.argument("name", default="intervention")
def schema(name: str) -> None:
    """Print the JSON Schema of an intervention, or of what NAME says.

    NAME is update, event, signal, rejection, report, graph, frame or task-answer.
    """
    if name not in CATALOG:
        raise PodmateError(f"There is no schema called {name}: choose from {', '.join(CATALOG)}.")
    print_json(json_schema(name))
