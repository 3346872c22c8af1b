"""Pairs of edits to real code, made without resolving any name, and judged by the language's own compiler.

One side renames something or gives it another parameter, wherever the word stands or just in one file. The other
writes real code again that has the word, or that lies beside it: a statement within its own body, or a whole function.
"""

import re
import shlex
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

from connectors.git.syntax.symbols import definitions

TSC = Path(__file__).parents[2] / "web/node_modules/.bin/tsc"
TSC_OPTIONS = "--strict --skipLibCheck --target esnext --module preserve"
MYPY = f"{shlex.quote(sys.executable)} -m mypy --config-file= --check-untyped-defs --cache-dir=.git/mypy"


class Dialect(NamedTuple):
    """`defined` finds a definition's name, and `judge` is a shell command that gets the source files."""

    judge: str
    defined: str
    parameter: str


DIALECTS = {
    "py": Dialect(MYPY + ' "$@"', r"(?m)(?:\bdef |\bclass |^(?=[A-Z_]+ = ))(\w+)", "extra: int"),
    "go": Dialect("go build -gcflags=-e ./...", r"(?m)^(?:func (?:\(.*?\) )?|type |var |const )(\w+)", "extra int"),
    "ts": Dialect(
        f'{shlex.quote(str(TSC))} --ignoreConfig --noEmit {TSC_OPTIONS} "$@"',
        r"(?m)(?:\b(?:function|class|interface|enum) |^(?:export )?(?:const|let|type) |^\s+(?=\w+\(.*\{$))(\w+)",
        "extra: number",
    ),
    "java": Dialect(
        'javac -nowarn -d .git/classes "$@"', r"\b(?:public|private|protected) [\w<>\[\], .?]*?(\w+)\(", "int extra"
    ),
    "rs": Dialect(
        "cargo check --message-format=short --target-dir=.git/target",
        r"\b(?:fn|struct|enum|const) (\w+)",
        "extra: u8",
    ),
}


def errors(root, dialect, paths):
    """Without their lines, which edits move."""
    done = subprocess.run(["sh", "-c", dialect.judge, "judge", *paths], cwd=root, capture_output=True, text=True)
    lines = [
        line for line in (done.stdout + done.stderr).splitlines() if re.search(r"\berror\b.*:|\.go:\d+:\d+:", line)
    ]
    assert lines or not done.returncode, done.stdout + done.stderr
    return {re.sub(r"\d+", "", line) for line in lines}


def taken_away(files, dialect, chance):
    """The word, and the files that change."""
    path = chance.choice(sorted(files))
    if not (
        found := [one for one in re.finditer(dialect.defined, files[path]) if len(one[1]) > 3 and "__" not in one[1]]
    ):
        return "", {}
    word = chance.choice(found)[1]
    how = chance.choice(("rename", "rename", "rename here", "parameter"))
    chosen = {path: files[path]} if how == "rename here" else files

    def with_parameter(match):
        start = match.string.rfind("\n", 0, match.start()) + 1
        declared = re.finditer(dialect.defined, match.string[start : match.string.find("\n", match.start())])
        is_definition = any(start + one.start(1) == match.start() for one in declared)
        receiver = match[1] and match[1].rstrip(", ") + ", " if is_definition else ""
        added = (receiver or "") + (dialect.parameter if is_definition else "0")
        rest = "" if is_definition else match[1] or ""
        return f"{word}({added}{'' if match[2] and not rest else ', '}{rest}{match[2]}"

    pattern = rf"\b{word}\(((?:&(?:mut )?)?(?:self|cls)(?:, |(?=\))))?(\)?)" if how == "parameter" else rf"\b{word}\b"
    edited = {
        one: re.sub(pattern, with_parameter if how == "parameter" else f"{word}2", text) for one, text in chosen.items()
    }
    return word, {one: text for one, text in edited.items() if text != files[one]}


def written_again(files, word, chance):
    """The one file that changes."""
    path = chance.choice([one for one in sorted(files) if re.search(rf"\b{word}\b", files[one])])
    lines = files[path].splitlines(keepends=True)
    functions = [one for one in definitions(path, files[path].encode()) if one.is_function and one.last > one.line]
    having = [
        (one, at) for one in functions for at in range(one.line, one.last) if re.search(rf"\b{word}\b", lines[at])
    ]
    beside = [(one, chance.randrange(one.line, one.last)) for one in functions]
    if not (choices := having if chance.random() < 0.75 else beside):
        return {}
    function, at = chance.choice(choices)
    indent = re.match(r"\s*", lines[at])[0]
    # Git needs a line between two edits to merge them.
    later = [one for one in range(at + 2, function.last) if re.match(rf"{indent}\w", lines[one])]
    if later and chance.random() < 0.6:
        lines.insert(chance.choice(later), lines[at])
    else:
        name = function.name.rpartition(".")[2]
        copy = lines[function.first - 1 : function.last]
        own = function.line - function.first
        copy[own] = re.sub(rf"\b{re.escape(name)}\b", f"{name}_again", copy[own], count=1)
        owner = function.name.rpartition(".")[0]
        last = max(one.last for one in functions if one.name.rpartition(".")[0] == owner)
        lines[last:last] = ["\n", *copy]
    return {path: "".join(lines)}
