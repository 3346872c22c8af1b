"""`podmate lsp`."""

import click


@click.command()
@click.option("--stdio", is_flag=True, hidden=True, expose_value=False, help="Some editors always pass this.")
def lsp() -> None:
    """Mark the lines that others have changed, as a language server on standard input. An editor starts it."""
    from podmate.laptop.editor.server import serve

    serve()
