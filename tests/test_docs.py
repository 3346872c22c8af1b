"""The manual names only pages, headings and commands that exist, and leaves out no page, command or option."""

import re
from pathlib import Path

import click
import pytest

from podmate.cli.main import podmate

ROOT = Path(__file__).parents[1]
MANUAL = sorted(ROOT.glob("docs/**/*.md"))
each_page = pytest.mark.parametrize(
    "page", [ROOT / "README.md", ROOT / "CHANGELOG.md", *MANUAL], ids=lambda it: it.relative_to(ROOT).as_posix()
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


def every_command(group, name):
    context = click.Context(group)
    for word in group.list_commands(context):
        command = group.get_command(context, word)
        if isinstance(command, click.Group):
            yield from every_command(command, f"{name} {word}")
        else:
            yield f"{name} {word}", command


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


def test_the_readme_lists_every_page():
    readme = (ROOT / "README.md").read_text("utf-8")
    assert [page for page in MANUAL if f"]({page.relative_to(ROOT).as_posix()})" not in readme] == []


def test_the_reference_names_every_command_and_option(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    reference = "".join((ROOT / "docs/reference" / name).read_text("utf-8") for name in ("commands.md", "settings.md"))
    named = set(re.findall(r"--[a-z-]+", reference))
    missing = []
    for name, command in every_command(podmate, "podmate"):
        if not re.search(rf"`{name}\b", reference):
            missing.append(name)
        for option in command.params:
            if isinstance(option, click.Option) and not option.hidden and named.isdisjoint(option.opts):
                missing.append(f"{name} {option.opts[0]}")
    assert missing == []
