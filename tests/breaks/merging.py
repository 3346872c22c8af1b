"""Two edits of a small repository, and the breaks that are foreseen between them."""

import subprocess
from textwrap import dedent

from connectors.git.diff.listing import Source
from connectors.git.plumbing.refs import Common
from connectors.git.plumbing.repository import locate
from connectors.git.work.reader import Reader
from podmate.tools.backtest import scoring
from podmate.tools.backtest.pairs import Pair
from schemas.codec import decode, encode
from schemas.domain.work import Repo as Identity
from schemas.domain.work import Work
from streams.rules.detectors.interface import Evidence
from streams.rules.detectors.table import between
from streams.rules.prediction.workspace import Workspace
from tests.support.repos import KEYED, Repo


def edited(files, edits):
    """An edit is a file's new text, None to remove it, or texts to replace, each followed by its replacement."""
    files = {path: dedent(text).lstrip("\n") for path, text in files.items()}
    for path, edit in edits.items():
        if isinstance(edit, tuple):
            for old, new in zip(edit[::2], edit[1::2], strict=True):
                assert old in files[path], old
                files[path] = files[path].replace(old, new)
        elif edit is None:
            del files[path]
        else:
            files[path] = dedent(edit).lstrip("\n")
    return files


class Merges:
    """One repository serves every pair."""

    def __init__(self, folder):
        self.repo = Repo(folder)
        self.repo.git("init", "-q")
        self.location, self.common = locate(folder), Common.read(folder)
        self.git = scoring.open_repository(folder)

    def __call__(self, base, left, right):
        """Each break's cause, name and path. Git must merge the two, and whole reports agree with the backtest."""
        start, *tips = self._commits(*(edited(base, edits) for edits in ({}, left, right)))
        self.repo.git("merge-tree", "--write-tree", *tips)
        found = [one for one in between(*(self._reported(start, tip) for tip in tips), Evidence()) if one.breaks]
        (result,) = scoring.backtest(self.git, [Pair(*tips[::-1], start)], with_truth=False)
        assert _told(result.breaks) == _told(found)
        return _told(found)

    def _reported(self, base, tip):
        source = Source(None, tip, tip, forks=(base,))
        reader = Reader(self.location, KEYED, Identity("shop", ("aa",)), self.common, source=source)
        return Workspace(tip, tip, decode(encode(reader.work()), Work))

    def _commits(self, *trees):
        stream = b""
        for mark, files in enumerate(trees, 1):
            stream += b"commit refs/pairs/%d\nmark :%d\ncommitter T <t@example.com> 0 +0000\ndata 0\n" % (mark, mark)
            stream += b"from :1\n" * (mark > 1) + b"deleteall\n"
            for path, text in files.items():
                stream += b"M 100644 inline %s\ndata %d\n%s\n" % (path.encode(), len(text.encode()), text.encode())
            stream += b"\nget-mark :%d\n" % mark
        command = ["git", "fast-import", "--quiet", "--force"]
        return (
            subprocess.run(command, cwd=self.repo.root, input=stream, capture_output=True, check=True)
            .stdout.decode()
            .split()
        )


def _told(collisions):
    return [f"{one.cause} {one.symbols[0]} {one.path}" for one in collisions]


SHOP = {
    "shop/__init__.py": "",
    "shop/dates.py": "def parse_date(text):\n    return text.split()\n\n\ndef today():\n    return 1\n",
    "shop/views.py": "from shop import dates\n\n\ndef show(text):\n    return text\n",
}


def rename(repo):
    return repo.replace("shop/dates.py", "parse_date", "parse_day")


def use(repo):
    return repo.replace("shop/views.py", "return text", "return dates.parse_date(text)")
