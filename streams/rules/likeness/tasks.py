"""Whether two tasks are the same work: the one predicate of the pipeline and the evaluation.

The score is the greater of the lexical and the semantic one, raised by a shared ticket, shared functions or work that
looks the same, and lowered by work that is unrelated. A guard
only ever holds back an escalation: it changes neither the score nor the warning.
"""

import re
from functools import lru_cache
from typing import NamedTuple

from schemas.domain.tasks import TaskText
from schemas.text import listed
from streams.rules.likeness.actions import Action, action_of, opposed
from streams.rules.likeness.code_words import is_everyday
from streams.rules.likeness.numbers import Numbers, differing, numbers_in
from streams.rules.likeness.task_words import COMMON, FILLER, FILLER_PHRASES, FOREIGN, SYMPTOMS
from streams.rules.likeness.tickets import Tickets, different_tickets, shared_ticket, tickets_in
from streams.rules.likeness.wording import Wording, likeness, readable, wording
from streams.rules.likeness.words import FUNCTION_WORDS, plain_words, stem, words

ESCALATE_AT = 0.50
WARN_AT = 0.25

_SAME_TICKET = 0.9
# The share of the doubt that is left by one function in common, and by more. One is enough to escalate a warning.
_DOUBT_LEFT = (0.68, 0.58)
# Mild, since what a checkout holds may be left from its last task.
_UNRELATED_WORK = 0.8
# An English model finds any two texts in one other language alike, so there it may only add to shared wording.
_FOREIGN_GAIN = 1.2
_COMPONENTS = {"backend": "server", "serverside": "server", "frontend": "client", "clientside": "client"}
_PUNCTUATION = re.compile(r"[!-/:-@\[-`{-~]")


class Judgement(NamedTuple):
    score: float
    warned: bool
    escalated: bool
    reason: str


class _Prepared(NamedTuple):
    text: str
    whole: Wording
    title: Wording | None
    """Only where a scope would dilute a title that says enough by itself."""
    tickets: Tickets
    title_tickets: Tickets
    """A scope may cite an epic that other tasks cite too."""
    numbers: Numbers
    action: Action | None
    component: str
    vague: bool
    english: bool | None
    """None where no word shows the language."""


def task_text(task: TaskText) -> str:
    """What the model reads."""
    return _prepared(task).text


def judge(
    a: TaskText,
    b: TaskText,
    semantic: float | None,
    *,
    finished: bool = False,
    shared_symbols: tuple[str, ...] = (),
    same_work: bool | None = None,
    threshold: float = ESCALATE_AT,
) -> Judgement:
    """`semantic` is the cosine of the two `task_text`s, or None without a model.

    `same_work`: the changes so far in their two checkouts look like the same change, or are unrelated.
    """
    left, right = _prepared(a), _prepared(b)
    by_words = _lexical(left, right)
    by_meaning = min(semantic or 0.0, 1.0)
    if not (left.english or right.english) and False in (left.english, right.english):
        by_meaning = min(by_meaning, by_words * _FOREIGN_GAIN)
    alike = score = max(by_words, by_meaning)
    if ticket := shared_ticket(left.tickets, right.tickets):
        score = max(score, _SAME_TICKET)
    if shared_symbols or same_work:
        score = 1 - (1 - score) * _DOUBT_LEFT[bool(same_work) or len(shared_symbols) > 1]
    if is_unrelated := same_work is False and not ticket:
        score *= _UNRELATED_WORK
    score = round(score, 4)
    if score < WARN_AT and score < threshold:
        return Judgement(score, False, False, "Little in common.")

    evidence = [f"both name {ticket}"] if ticket else []
    if shared_symbols:
        evidence.append(f"both are changing {_some(shared_symbols)}")
    if same_work:
        evidence.append("their changes look like the same change")
    if alike >= WARN_AT or not evidence:
        shared = [word for root, word in left.whole.subjects.items() if root in right.whole.subjects]
        measure = f"{alike:.0%} alike in {'meaning' if by_meaning > by_words else 'wording'}"
        evidence.append(f"{measure}, sharing {_some(shared)}" if shared else measure)
    if is_unrelated:
        evidence.append("but their changes so far differ")
    guard = "the other task is finished" if finished else _guard(left, right, ticket)
    reason = "; ".join(evidence) + (f". Not escalated: {guard}." if guard else ".")
    return Judgement(score, True, score >= threshold and not guard, reason[0].upper() + reason[1:])


def _guard(a: _Prepared, b: _Prepared, ticket: str | None) -> str | None:
    if a.component and b.component and a.component != b.component:
        return f"the components differ ({a.component[:30]} and {b.component[:30]})"
    if a.action and b.action and opposed(a.action, b.action):
        return f"the actions are opposed ({a.action.verb} and {b.action.verb})"
    if pair := different_tickets(a.title_tickets, b.title_tickets) or different_tickets(a.tickets, b.tickets):
        return f"they name different tickets ({_some(pair)})"
    if pair := differing(a.numbers, b.numbers):
        return f"they name different numbers ({_some(pair)})"
    if (a.vague or b.vague) and not ticket:
        return "one of them is too vague to compare"
    return None


def _lexical(a: _Prepared, b: _Prepared) -> float:
    score = likeness(a.whole, b.whole)
    return max(score, likeness(a.title or a.whole, b.title or b.whole)) if a.title or b.title else score


def _some(names: tuple[str, ...] | list[str]) -> str:
    return listed([name[:30] for name in names])


@lru_cache(maxsize=20_000)
def _prepared(task: TaskText) -> _Prepared:
    written = f"{task.title}\n{task.scope}"
    tickets = tickets_in(written)
    title_tickets = tickets_in(task.title)
    title = title_tickets.rest
    vague = _is_vague(tickets.rest)
    # Where a ticket is all that a task says, its number is what tells it from the next.
    text = readable(written if vague else tickets.rest)
    parts = _PUNCTUATION.sub(" ", text).lower().split()
    alone = wording(readable(title)) if task.scope.strip() else None
    component = "".join(plain_words((task.component or "").replace("+", "p").replace("#", "sharp")))
    return _Prepared(
        text=" ".join(dict.fromkeys([part for part in parts if vague or stem(part) not in SYMPTOMS] or parts)),
        whole=wording(text),
        title=alone if alone and alone.subjects and not _is_vague(title) else None,
        tickets=tickets,
        title_tickets=title_tickets,
        numbers=numbers_in(readable(title)),
        action=action_of(task, title),
        component=_COMPONENTS.get(component, component),
        vague=vague,
        english=_is_english(parts),
    )


def _is_vague(text: str) -> bool:
    found = words(FILLER_PHRASES.sub(" ", " ".join(text.split())))
    return all(word in FUNCTION_WORDS or stem(word) in FILLER or (word.isdigit() and len(word) < 3) for word in found)


def _is_english(parts: list[str]) -> bool | None:
    foreign = sum(
        len(plain_words(part)) if not part.isascii() else part in FOREIGN for part in parts if not part.isdigit()
    )
    english = sum(len(part) > 2 and (part in FUNCTION_WORDS or stem(part) in COMMON) for part in parts)
    if english or foreign:
        return english > foreign
    # No list knows every language. Two words could as well be jargon.
    long = [part for part in parts if len(part) > 2 and part.isalpha()]
    known = sum(map(is_everyday, long))
    return True if 2 * known > len(long) else False if len(long) > 2 and 3 * known <= len(long) else None
