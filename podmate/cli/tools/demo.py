"""`podmate demo`."""

import click

from podmate.tools.demo.run import run_demo


@click.command()
@click.option("--exit", "then_exit", is_flag=True, help="End after the story: with 0 only if every step worked.")
def demo(then_exit: bool) -> int:
    """Make a small repository and two clones, edit them, and narrate what the pipeline answers."""
    return run_demo(then_exit)
