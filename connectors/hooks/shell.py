"""Reads a POSIX or PowerShell command line, far enough to see which files it names and where it runs git.

`shlex` drops the line breaks that end commands, knows no PowerShell, and refuses a here-document with an apostrophe.
"""

import os
import re
from collections.abc import Iterator
from typing import NamedTuple

MAX_CHARACTERS = 200_000
MAX_WORDS = 1_000
MAX_DEPTH = 3

_POSIX = r"""\#.*|[;&|\n()`]|(?:'[^']*'|"(?:\\[\s\S]|[^"\\])*"|\\[\s\S]|[^\s'";&|<>()`\\])+"""
_POWERSHELL = (
    r"""\#.*|[;&|\n(){}]|@'[\s\S]*?\n'@|@"[\s\S]*?\n"@|(?:'[^']*'|"(?:`.|[^"`])*"|`[\s\S]|[^\s'";&|<>(){}`])+"""
)
_MOVES = {"cd", "pushd", "chdir", "set-location", "sl", "push-location"}
_SHELLS = {"sh", "bash", "zsh", "dash", "pwsh", "powershell", "cmd", "eval"}
_KEYWORDS = {"if", "then", "else", "elif", "do", "while", "until", "!", "{", "builtin", "export"}
_WRAPPERS = {"env", "command", "exec", "sudo", "time", "timeout", "nice", "nohup", "xargs", "uv", "poetry", "direnv"}
_VALUED = {"-C", "-c", "--git-dir", "--work-tree", "--namespace", "--config-env", "--attr-source"}


class GitCall(NamedTuple):
    folder: str
    command: str


class Script(NamedTuple):
    """`folder` is where it ends, and `files` are the existing ones that it names."""

    folder: str
    files: list[str]
    git: list[GitCall]


def read(line: str, folder: str, powershell: bool = False, depth: int = 0) -> Script:
    named = list[str]()
    git = list[GitCall]()
    earlier = list[str]()
    subshells = list[str]()
    variables = dict(os.environ)
    for words, end in _commands(line[:MAX_CHARACTERS].replace("\0", ""), powershell):
        words = _without_preamble(words, variables)
        program = _program(words[0]) if words else ""
        if program in _WRAPPERS:
            start = next((at for at, word in enumerate(words) if _program(word) in ("git", *_SHELLS)), 0)
            program = _program(words[start])
            words = words[start:]
        if program == "popd" or program == "pop-location" or (program, words[1:]) == ("cd", ["-"]):
            folder = earlier.pop() if earlier else folder
        elif program in _MOVES and os.path.isdir(target := _path(folder, words[-1], variables)):
            earlier.append(folder)
            folder = target
        elif program in _SHELLS and depth < MAX_DEPTH and (inner := _script_in(program, words[1:])):
            script = read(inner, folder, program in ("pwsh", "powershell", "cmd"), depth + 1)
            named += script.files
            git += script.git
        else:
            named += (os.path.join(folder, os.path.expanduser(word)) for word in words)
            git += _git_call(words[1:], folder, variables) if program == "git" else ()
        if end == "(" and not powershell:
            subshells.append(folder)
        elif end == ")" and subshells:
            folder = subshells.pop()
    return Script(folder, [path for path in named[:MAX_WORDS] if os.path.isfile(path)], git)


def _commands(line: str, powershell: bool) -> Iterator[tuple[list[str], str]]:
    """Each simple command's words, and the character that ends it."""
    words = list[str]()
    for token in re.findall(_POWERSHELL, line) if powershell else re.findall(_POSIX, _without_documents(line)):
        if len(token) == 1 and token in (";&|\n(){}" if powershell else ";&|\n()`"):
            yield words, token
            words = []
        elif not token.startswith("#") and (word := _unquoted(token, powershell)):
            words.append(word)
    yield words, ""


def _without_documents(text: str) -> str:
    kept = []
    end = None
    for line in text.split("\n"):
        if end is None:
            kept.append(line)
            opened = "<<" in line and re.search(r"""(?<!<)<<-?\s*['"\\]?([A-Za-z_]\w*)""", line)
            end = opened[1] if opened and re.search(rf"(?m)^\s*{opened[1]}\s*$", text) else None
        elif line.strip() == end:
            end = None
    return "\n".join(kept)


def _unquoted(token: str, powershell: bool) -> str:
    if powershell:
        token = token.replace("\\", "/")
    if not any(mark in token for mark in "'\"`\\"):
        return token
    escape = "`" if powershell else r"\\"
    parts = rf"""'([^']*)'|"((?:{escape}[\s\S]|[^"])*)"|{escape}(?:\r?\n|(.))"""
    return re.sub(parts, lambda part: part[1] or (part[2] or "").replace('\\"', '"') or part[3] or "", token)


def _without_preamble(words: list[str], variables: dict[str, str]) -> list[str]:
    """Notes the variables that are set on the way."""
    for at, word in enumerate(words):
        name, equals, value = word.partition("=")
        if equals and name.isidentifier():
            variables[name] = value
        elif word not in _KEYWORDS:
            return words[at:]
    return []


def _program(word: str) -> str:
    return word.replace("\\", "/").rpartition("/")[2].lower().removesuffix(".exe")


def _path(folder: str, word: str, variables: dict[str, str]) -> str:
    if "$" in word:
        known = variables | {"PWD": folder}
        word = re.sub(r"\$(?:env:)?\{?(\w+)\}?", lambda name: known.get(name[1], name[0]), word)
    return os.path.join(folder, os.path.expanduser(word))


def _script_in(shell: str, arguments: list[str]) -> str:
    flags = (at for at, word in enumerate(arguments) if re.fullmatch(r"(?i)-[a-z]{0,3}c|-command|/c", word))
    return " ".join(arguments if shell == "eval" else arguments[next(flags, len(arguments)) + 1 :])


def _git_call(arguments: list[str], folder: str, variables: dict[str, str]) -> list[GitCall]:
    words = iter(arguments)
    for word in words:
        if not word.startswith("-"):
            return [GitCall(folder, word)]
        option, equals, value = word.partition("=")
        if option in _VALUED and not equals:
            value = next(words, "")
        if option in ("-C", "--work-tree") and os.path.isdir(target := _path(folder, value, variables)):
            folder = target
    return []
