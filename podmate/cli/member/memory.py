"""Commands for team memory: answering cards, the lessons learned from that, the graph and its page."""

from collections import Counter
from typing import get_args

import click
from msgspec.structs import replace

from connectors.gateway.unanswered import plans_of, to_answer
from connectors.git.keyed_hashes import as_text
from podmate.cli.arguments.ids import completed, the_only
from podmate.cli.arguments.names import member_name
from podmate.laptop.here import client_of, here
from podmate.laptop.joined import Joined, joined
from podmate.laptop.mcp.checkout import worktree_of
from podmate.terminal import ago, json_option, print_json, print_table, say
from schemas.domain.collisions import Action, as_cards
from schemas.domain.lessons import by_answer
from schemas.domain.plans import as_note
from schemas.domain.tasks import Verdict
from schemas.errors import PodmateError
from schemas.http.answers import OutcomeRequest
from schemas.http.graph import Mode, PodGraph, Question
from schemas.names import spelled
from schemas.text import counted, listed

ID_LENGTH = 16

_card_id = click.argument("intervention", metavar="[ID]", required=False)
_real = click.option(
    "--real/--not-real", default=None, help="Whether the collision was real. By default, an accepted one is."
)

_verdict = click.option(
    "--verdict",
    type=click.Choice(get_args(Verdict)),
    help="Whether the two are the same change. It is remembered for the pair.",
)
_whole = click.option("--all", "whole", is_flag=True, help="Answer for every file on its card, with the same choices.")


def _checked(text: str, refusal: str) -> str:
    if text.isascii() and text.isalnum() and len(text) <= 64:
        return text
    raise PodmateError(refusal)


def _answer(intervention: str | None, outcome: OutcomeRequest, keep: str | None = None) -> None:
    if intervention is not None:
        _checked(intervention, "That is not a card's id: `podmate status` lists the open ones.")
    repository = here()
    client = client_of(repository)
    workspace = repository.workspace(worktree_of(repository if isinstance(repository, Joined) else None).root)
    if intervention is None:
        # A plan can be changed after the card was answered.
        again = bool(outcome.first or outcome.note or outcome.verdict or keep)
        cards = {parts[0].id: parts for parts in to_answer(client.status(), workspace, again)}
        about = {one: f"{listed(first.engineers)}: {first.path}" for one, (first, *_) in cards.items()}
        intervention = the_only(about, "card waiting for an answer")
        outcome = replace(outcome, whole=outcome.whole or len(cards[intervention]) > 1)
        say(cards[intervention][0].message)
    elif len(intervention) < ID_LENGTH:
        missing = "This pod has no card with that id waiting: `podmate status` lists yours, or give a whole id."
        status = client.status()
        intervention = completed(intervention, (card.id for card in (*status.interventions, *status.answered)), missing)
    if outcome.owner:
        outcome = replace(outcome, owner=spelled(outcome.owner, client.status().members))
    if keep:
        outcome = outcome.keeping(keep, intervention, client.status(), workspace)
    if outcome.first:
        status = client.status()
        outcome = replace(outcome, first=spelled(outcome.first, status.members))
        intervention = outcome.part_for(intervention, status)
    pull = client.answer(intervention, outcome)
    say(f"{outcome.answer.title()} {intervention}{', and the rest of its card' if outcome.whole else ''}.")
    if outcome.verdict:
        say(f"Remembered: they are {'two distinct changes' if outcome.verdict == 'distinct' else 'the same change'}.")
    if outcome.answer == "accepted":
        for parts in as_cards(client.status().answered, repository.member):
            if named := [part for part in parts if part.id == intervention]:
                for plan in plans_of([*named, *parts] if outcome.whole else named):
                    say(plan)
    known = [lesson for lesson in client.lessons() if lesson.member == repository.member and not lesson.by_git]
    answers = {lesson.choice or lesson.id for lesson in known if lesson.intervention == intervention}
    for taught in by_answer(lesson for lesson in known if (lesson.choice or lesson.id) in answers):
        say(f"Learned: {taught.summary}")
        if taught.count > 1:
            say(f"To undo that: podmate forget {taught.lesson.id}")
    if pull:
        say(client.settled(pull).in_words)


@click.command()
@_card_id
@click.option(
    "--first",
    metavar="NAME",
    help="Whose work lands first: a member, branch or worktree. By default, as the card says.",
)
@click.option(
    "--keep", metavar="mine|theirs|NAME", help="They are the same change: plan to keep this one, and drop the other."
)
@click.option("--note", default="", metavar="TEXT", show_default=False, help="A line for the other side to read.")
@click.option(
    "--owner", callback=member_name, help="Whose file it is. By default, its known owner or whoever was there first."
)
@click.option("--action", type=click.Choice(get_args(Action)), help="What worked. By default, what the card suggested.")
@_verdict
@_real
@_whole
def accept(
    intervention: str | None,
    first: str | None,
    keep: str | None,
    note: str,
    owner: str | None,
    action: Action | None,
    verdict: Verdict | None,
    real: bool | None,
    whole: bool,
) -> None:
    """Record that a card was useful, and the plan for who goes first. The other side is told, and can change that.

    If the collision was real, the pod also learns the file's owner and what worked.

    The start of an ID will do, or none if only one card is waiting in this worktree.

    With the action open_sync_pr, this also opens a draft pull request, where the operator has set GitHub up.
    """
    if keep == "":
        raise PodmateError("Say which change to keep: --keep mine, --keep theirs, or a side's name.")
    if keep and first:
        raise PodmateError("Give either --keep or --first: with one change kept, no one goes second.")
    if keep and verdict == "distinct":
        raise PodmateError("--keep says that they are the same change, so it cannot go with --verdict distinct.")
    outcome = OutcomeRequest("accepted", real, owner, action, whole, first and as_text(first)[:255], as_note(note))
    _answer(intervention, replace(outcome, verdict=verdict), keep and as_text(keep))


@click.command()
@_card_id
@_verdict
@_real
@_whole
def dismiss(intervention: str | None, verdict: Verdict | None, real: bool | None, whole: bool) -> None:
    """Record that a card was not useful. Similar cards stay quiet for a while, unless git will conflict.

    The start of an ID will do, or none if only one card is waiting in this worktree.
    """
    _answer(intervention, OutcomeRequest("dismissed", real, whole=whole, verdict=verdict))


@click.command()
@json_option
def lessons(as_json: bool) -> None:
    """List the lessons in force, newest first."""
    found = client_of(here()).lessons()
    if as_json:
        for lesson in found:
            print_json(lesson)
    elif found:
        print_table(
            [
                (one.id, f"from {'git' if one.by_git else one.member}, {ago(one.learned_at)}", one.summary)
                for one in found
            ]
        )
        if len(by_answer(found)) < len(found):
            say("`podmate forget ID` forgets all that one answer taught, and with --only that lesson alone.")
    else:
        say("No lessons yet: the pod learns when someone accepts or dismisses a card.")


@click.command()
@click.argument("lesson", metavar="ID")
@click.option("--only", is_flag=True, help="Keep what the same answer taught about the card's other files.")
def forget(lesson: str, only: bool) -> None:
    """Forget a lesson and the others that its answer taught, for the whole pod. That answer stays on record.

    Forgetting a dismissal brings its card back, if the collision is still open.
    """
    client = client_of(here())
    if len(_checked(lesson, "That is not a lesson's id: `podmate lessons` lists them.")) < ID_LENGTH:
        missing = "This pod has no lesson in force with that id: `podmate lessons` lists them."
        lesson = completed(lesson, (one.id for one in client.lessons()), missing)
    choices = {one.id: one.choice for one in client.lessons() if one.choice and not only}
    more = [*choices.values()].count(choices[lesson]) - 1 if lesson in choices else 0
    client.forget(lesson, only)
    say(f"Forgot {lesson}" + f", and {counted(more, 'more lesson')} from the same answer" * bool(more) + ".")


@click.command()
@click.argument("question", type=click.Choice(get_args(Question)), required=False)
@click.argument("about", required=False)
@click.option("--mode", type=click.Choice(get_args(Mode)), default="whole", help="Only what this mode highlights.")
@json_option
def graph(question: Question | None, about: str | None, mode: Mode, as_json: bool) -> None:
    """Show this pod's graph, with --json as a PodGraph, or ask it a question.

    \b
    risks MEMBER            What risks does this engineer reach?
    files COLLISION         Which files feed this collision?
    intervention COLLISION  Which intervention came from this collision?
    owner INTERVENTION      Which learned owner came from this intervention?
    """
    pod = joined()
    if question is None:
        drawn = pod.client().graph(mode)
        return print_json(drawn) if as_json else _print_graph(drawn)
    if not about and question != "risks":
        raise PodmateError(f"Say which one: podmate graph {question} ID, with a card's id from `podmate status`.")
    nodes = pod.client().ask(question, about or pod.member)
    if as_json:
        for node in nodes:
            print_json(node)
    else:
        print_table([(node.id, node.label, node.summary) for node in nodes] or [("None.",)])
    return None


def _print_graph(drawn: PodGraph) -> None:
    kinds = Counter(node.kind for node in drawn.nodes)
    say(f"{drawn.pod_id}: " + ", ".join(counted(count, kind) for kind, count in kinds.items()), bold=True)
    print_table([(metric.label, metric.value, metric.detail) for metric in drawn.metrics], "  ")
    for node in drawn.nodes:
        if node.kind == "collision" and node.status == "risk":
            say(f"  {node.id}  {node.summary}", colour="red")
    say("Activity" if drawn.activity else "No activity yet.", bold=True)
    print_table([(f"{row.at.astimezone():%H:%M:%S}", row.badge, row.label) for row in drawn.activity], "  ")
