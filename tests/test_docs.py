"""The manual names only pages, headings and commands that exist."""

import re
from pathlib import Path

import click
import pytest

from podmate.cli.main import podmate

ROOT = Path(__file__).parents[1]
each_page = pytest.mark.parametrize(
    "page", [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))], ids=lambda it: it.name
)


def anchors(page):
    headings = re.findall(r"(?m)^#+ (.+)", re.sub(r"(?s)```.*?```", "", page.read_text("utf-8")))
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def is_known(words):
    """Follows the words down the subcommands, and then looks up each option."""
    command, context = podmate, click.Context(podmate)
    while isinstance(command, click.Group) and words and re.fullmatch("[a-z]+", words[0]):
        command = command.get_command(context, words.pop(0))
    if command is None:
        return False
    options = {name for it in command.params for name in (*it.opts, *it.secondary_opts)} | {"--help"}
    return isinstance(command, click.Group) or options >= set(re.findall(r"(?<![\w-])--[a-z-]+", " ".join(words)))


@each_page
def test_every_link_leads_somewhere(page):
    broken = []
    for name, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / name if name else page
        if not target.exists() or (anchor and anchor not in anchors(target)):
            broken.append((name, anchor))
    assert broken == []


@each_page
def test_every_command_and_option_exists(page, tmp_path, monkeypatch):
    # Looking up a server command reads the working folder's `.env`.
    monkeypatch.chdir(tmp_path)
    typed = re.findall(r"(?m)(?:^|^\$ |`|exec gateway )podmate ([^`#\n]+)", page.read_text("utf-8"))
    assert [line for line in typed if not is_known(line.split())] == []
