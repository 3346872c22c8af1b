"""What each release stored, which every later one must open whole. Never change these files: add a folder.

`log.jsonl.gz` is one partition of `podmate.events`, byte for byte, with messages that readers drop among it. The
recording is an export of its pod `shop`, and `home` is a member's `PODMATE_HOME`. All of it is made up.
"""

import gzip
import json
from collections import Counter
from pathlib import Path

import pytest

from connectors.gateway.links import Links
from connectors.gateway.outbox import Outbox
from connectors.gateway.pausing import Pause
from connectors.git.personal_settings import PersonalFiles
from podmate.server.recording import Recording
from projections.folds import fold
from schemas.codec import decode, encode, parse
from schemas.signals import Signal
from streams.rules.ledger import Ledger

FOLDERS = sorted(path.parent for path in Path(__file__).parent.glob("*/log.jsonl.gz"))
RECORDINGS = [folder / "recording.jsonl.gz" for folder in FOLDERS]

each_release = pytest.mark.parametrize("folder", FOLDERS, ids=lambda folder: folder.name)


def lines(path):
    return gzip.decompress(path.read_bytes()).splitlines()


def holds(new, old):
    """A later release may add fields, and must lose none."""
    if isinstance(old, dict):
        return all(name in new and holds(new[name], value) for name, value in old.items())
    if isinstance(old, list):
        return len(new) == len(old) and all(map(holds, new, old))
    return new == old


def outcome(log):
    ledger, documents, cards = Ledger(), {}, []
    for offset, value in enumerate(log):
        if record := ledger.fold(offset, value):
            assert holds(parse(encode(record)), parse(value))
            fold.apply(documents, offset, record)
            cards += [[card.pod, card.id, card.message] for card in record.interventions()]
    names = ("workspaces", "episodes", "owners", "quiets", "tasks", "mutes", "screens", "paused")
    return {
        "head": ledger.cursor.head,
        "pods": {pod: {name: sorted(getattr(state, name)) for name in names} for pod, state in ledger.pods.items()},
        "documents": Counter(f"{name} {document.get('status')}" for (name, _), document in documents.items()),
        "cards": cards,
    }


@each_release
def test_its_log_folds_to_what_it_did_then(folder):
    assert holds(outcome(lines(folder / "log.jsonl.gz")), json.loads((folder / "outcome.json").read_text()))


@each_release
def test_its_signals_and_its_recording_are_read_whole(folder):
    for value in lines(folder / "signals.jsonl.gz"):
        assert holds(parse(encode(decode(value, Signal))), parse(value))
    entries = Recording(folder / "recording.jsonl.gz", "it").entries()
    assert holds(parse(encode([*entries])), [*map(parse, lines(folder / "recording.jsonl.gz")[1:-1])])


@each_release
def test_a_members_settings_still_count(folder):
    links = Links(folder / "home")
    (link,) = links.all()
    repository = links.folder(Path(link.git_dir))
    assert (links.find(Path(link.git_dir)), link.membership.member, Pause(repository).is_on()) == (link, "alice", True)
    assert PersonalFiles(links.home, Path(link.git_dir)).read() == ((("notes/",),), (("fix", "release/1.0"),))
    outbox = Outbox(repository, links.machine())
    outbox.offer({}, remember=False)
    assert [report.work for report in outbox.waiting()] == [None]
