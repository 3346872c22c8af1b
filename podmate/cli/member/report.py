"""`podmate report`."""

import click

from podmate.cli.arguments.durations import seconds_in
from podmate.laptop.here import client_of, here
from podmate.terminal import ago, print_json, print_table, say
from schemas.http.report import Period, PodReport, Tally
from schemas.text import counted, lasting

MISSED_SHOWN = 10
BAR_WIDTH = 40

_MARKS = {"avoided": "+", "resolved_in_merge": "#", "abandoned": "-", "open": "o", "missed": "!"}
_STARTS = {"hour": "%a %H:%M", "day": "%a %d %b", "week": "%d %b"}


@click.command()
@click.option("--since", default="7d", metavar="TIME", help="How far back, such as 24h, 7d or 4w.")
@click.option("--missed", is_flag=True, help="List only the conflicts that no card foretold.")
@click.option(
    "--json", "as_json", is_flag=True, help="Print a line of JSON for each card, or with --missed each of those."
)
def report(since: str, missed: bool, as_json: bool) -> None:
    """Show how the cards ended, from what git really did, and which conflicts no card foretold."""
    found = client_of(here()).endings(max(round(seconds_in(since, "--since")), 1))
    if as_json:
        for line in found.missed if missed else found.cards:
            print_json(line)
    elif missed:
        _print_missed(found, len(found.missed))
    else:
        _print_report(found)


def _print_report(found: PodReport) -> None:
    tally = found.tally
    span = lasting((found.until - found.since).total_seconds())
    say(f"{counted(len(found.cards), 'card')} about changes in the last {span}", bold=True)
    if found.cards:
        rows = (
            (tally.avoided, "avoided", "both pieces of work went on, and git did not stop on it"),
            (tally.resolved_in_merge, "resolved in a merge", "it reached a merge, which conflicted or broke"),
            (tally.abandoned, "abandoned", "one piece of work was dropped before it landed"),
            (tally.open, "still open", ""),
        )
        width = len(f"{len(found.cards):,}")
        print_table([(f"{count:>{width},}", name, what) for count, name, what in rows], "  ")
    if warned := found.warned:
        spread = f" (the median; from {_before(warned.shortest)} to {_before(warned.longest)})" * (warned.cards > 1)
        cards = counted(warned.cards, "card")
        say(f"The {cards} whose work was merged came {_before(warned.median)} before that{spread}.")
    if answers := [card.answer for card in found.cards if card.answer]:
        accepted = answers.count("accepted")
        say(f"Members accepted {accepted:,} of these cards and dismissed {answers.count('dismissed'):,}.")
    if found.unjudged:
        left_out = counted(found.unjudged, "card")
        say(f"Not counted: {left_out} that no merge can prove right or wrong, such as those about tasks or screens.")
    if found.cut:
        say("There were too many to read, so this goes back less far than you asked.")
    say()
    _print_missed(found, MISSED_SHOWN)
    if found.files:
        say()
        say("Files that collide most", bold=True)
        several = len({file.repo for file in found.files}) > 1
        names = (f"{file.repo}: {file.path}" if several else file.path for file in found.files)
        counts = ((counted(file.cards, "card"), f"{file.missed:,} missed" * bool(file.missed)) for file in found.files)
        print_table([(name, *rest) for name, rest in zip(names, counts, strict=True)], "  ")
        say()
        _print_plot(found)


def _print_missed(found: PodReport, most: int) -> None:
    say(f"Missed: {counted(len(found.missed), 'conflict')} that no card foretold", bold=True)
    why = "known, but quiet, muted or held back"
    print_table(
        [(one.path, f"in a {one.operation}", ago(one.at), why * one.recorded) for one in found.missed[:most]], "  "
    )
    if rest := len(found.missed[most:]):
        say(f"  and {rest:,} more: podmate report --missed")


def _print_plot(found: PodReport) -> None:
    legend = "  ".join(f"{mark} {name.replace('_', ' ')}" for name, mark in _MARKS.items())
    say(f"By {found.step}:  {legend}", bold=True)
    first = next(place for place, period in enumerate(found.periods) if period.tally != Tally())
    most = max(map(_total, found.periods))
    rows = []
    for period in found.periods[first:]:
        counts = ((mark, getattr(period.tally, name)) for name, mark in _MARKS.items())
        bar = "".join(mark * -(-count * min(BAR_WIDTH, most) // most) for mark, count in counts)
        rows.append((period.start.astimezone().strftime(_STARTS[found.step]), f"{_total(period):>4,}", bar))
    print_table(rows, "  ")


def _before(seconds: float) -> str:
    return lasting(seconds) if seconds >= 1 else "under a second"


def _total(period: Period) -> int:
    return sum(getattr(period.tally, name) for name in _MARKS)
