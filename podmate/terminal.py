"""Everything that is printed passes through here, so that a teammate's text can never drive a terminal."""

import signal
import sys
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from threading import Event
from typing import TYPE_CHECKING
from unicodedata import category, east_asian_width

import click

from connectors.files.full_disk import despite_full_disk
from schemas.codec import encode
from schemas.domain.kinds import KINDS
from schemas.text import ago as in_words_ago
from schemas.text import printable, printable_json

if TYPE_CHECKING:
    from schemas.domain.collisions import Intervention, Side
    from schemas.domain.updates import Update

COLOURS = {"critical": "red", "warn": "yellow", "info": "blue"}
PATCH_COLOURS = {"+": "green", "-": "red", "@": "cyan"}
PARTS_SHOWN = 8
WIDEST_COLUMN = 90

json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON Lines and nothing else.")
updates_option = click.option("--updates", is_flag=True, help="With --json, print the updates on cards too.")


def say(text: str = "", bold: bool = False, colour: str | None = None, err: bool = False) -> None:
    _write(printable(text), bold, colour, err)


def _write(text: str, bold: bool, colour: str | None, err: bool) -> None:
    encoding = (sys.stderr if err else sys.stdout).encoding
    click.secho(text.encode(encoding, "backslashreplace").decode(encoding), bold=bold or None, fg=colour, err=err)


def print_code(lines: Sequence[str], is_a_patch: bool) -> None:
    """Tabs stay tabs."""
    for line in lines:
        is_marker = line.startswith(("<<<<<<<", "|||||||", "=======", ">>>>>>>", "@@ line "))
        colour = PATCH_COLOURS.get(line[:1]) if is_a_patch else "cyan" if is_marker else None
        _write("\t".join(map(printable, line.split("\t"))), False, colour, False)


def warn(text: str) -> None:
    """A log file on a full disk ends nothing. What it could not take waits in the stream's buffer."""
    with despite_full_disk():
        say(text, err=True)


def print_json(value: object) -> None:
    click.echo(printable_json(encode(value)))


def print_table(rows: Sequence[Sequence[str]], indent: str = "") -> None:
    for line, colour in table_lines(rows, indent):
        say(line, colour=colour)


def table_lines(rows: Sequence[Sequence[str]], indent: str = "") -> Iterator[tuple[str, str | None]]:
    """A row that starts with a severity takes its colour. A very long cell widens only its own row."""
    cells = [[printable(cell) for cell in row] for row in rows]
    lengths = (map(_width, column) for column in zip(*cells, strict=True))
    widths = [max((length for length in column if length <= WIDEST_COLUMN), default=0) for column in lengths]
    for row in cells:
        line = "  ".join(cell + " " * (width - _width(cell)) for cell, width in zip(row, widths, strict=True))
        yield (indent + line).rstrip(), COLOURS.get(row[0])


def _width(text: str) -> int:
    """In a terminal's columns: none for a mark that sits on its letter, and two for a wide character."""
    if text.isascii():
        return len(text)
    return sum(1 + (east_asian_width(one) in "WF") for one in text if category(one) not in ("Mn", "Me", "Cf"))


def _branch(side: "Side") -> str:
    if side.pushed_at:
        return f"{side.checkout} ({side.member}, {ago(side.pushed_at)})"
    return f"{side.branch} ({side.member})"


def print_card(card: "Intervention", answerable: bool, parts: Sequence["Intervention"] = ()) -> None:
    when = card.at.astimezone().strftime("%H:%M:%S")
    when += "  (seen before)" if card.seen_before else ""
    title = (
        f"{card.severity.upper()}  {card.repo or card.kind}: {card.path}  {when}{'  (replay)' if card.replay else ''}"
    )
    say(title, bold=True, colour=COLOURS[card.severity])
    say(f"  {card.message}")
    branches = [_branch(one) for one in card.sides if one.branch]
    if branches and KINDS[card.kind].pairs_checkouts:
        say(f"  On:   {' and '.join(branches)}")
    say(f"  Why:  {card.why}")
    say(f"  Next: {card.next_step}")
    for part in parts[:PARTS_SHOWN]:
        print_part(part)
    if len(parts) > PARTS_SHOWN:
        say(f"  + {len(parts) - PARTS_SHOWN:,} more")
    if answerable and not card.replay:
        which = card.id + (" --all" if parts or card.parts else "")
        look = f"podmate diff {card.id}   then   " * (KINDS[card.kind].seen_in == "git")
        say(f"  {look}podmate accept {which}   or   podmate dismiss {which}")
        if taught := _taught(card, parts):
            say(f"  Accepting also teaches {taught}. To choose: --first NAME, --owner NAME.")
    say()


def _taught(card: "Intervention", parts: Sequence["Intervention"]) -> str | None:
    """Of a file's several parts, the one that is answered by its id decides. A new card comes without its parts."""
    teaching = [one for one in (card, *parts) if one.implied_owner and len(one.engineers) > 1]
    if not teaching:
        return None
    first, *rest = teaching
    owner = first.implied_owner
    others = {one.implied_owner for one in rest if (one.repo_id, one.path) != (first.repo_id, first.path)}
    if others - {owner} or (card.parts and not parts):
        return f"that {owner} owns {first.path}, and who owns any other file on this card"
    return f"that {owner} owns {'these files' if others else 'this file' if first is card else first.path}"


def print_update(update: "Update", err: bool = False) -> None:
    title = f"{update.update.upper()}  {update.repo or update.kind}: {update.path}  {update.at.astimezone():%H:%M:%S}"
    say(title, bold=True, colour="green" if update.final else "cyan", err=err)
    say(f"  {update.message}", err=err)
    if update.command:
        say(f"  Next: {update.command}", err=err)
    say(err=err)


def print_part(part: "Intervention") -> None:
    say(f"  + {part.severity}  {part.path}  {' and '.join(part.names)}  {part.id}", colour=COLOURS[part.severity])


def ago(moment: datetime) -> str:
    return in_words_ago((datetime.now(UTC) - moment).total_seconds())


def stop_on_signal() -> Event:
    """Set by Ctrl-C or SIGTERM."""
    stop = Event()
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: stop.set())
    return stop
