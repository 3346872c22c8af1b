"""Go's packages: a folder each, found through go.mod, and a second one for its external tests."""

import re

from connectors.git.languages.interface import Files, Outline
from connectors.git.languages.nodes import folder_of, joined
from schemas.domain.work import parents

CONSTRAINED = "constrained"
EXTERNAL_TEST = "external test"

_TESTS = "//"
_MODULE = re.compile(rb'^\W*module\s+"?([^\s"]+)', re.M)
_PLATFORM = re.compile(
    r"_(aix|android|darwin|dragonfly|freebsd|hurd|illumos|ios|js|linux|nacl|netbsd|openbsd|plan9|solaris|wasip1|windows"
    r"|zos|386|amd64|arm|arm64|loong64|mips\w*|ppc64(le)?|riscv64|s390x|sparc64|wasm)(_test)?\.go$|(^|/)(testdata/|[_.])"
)


def find(files: Files, importer: str, written: str) -> str | None:
    for folder in (*parents(importer), ""):
        if files.has(path := joined(folder, "go.mod")) and (match := _MODULE.search(files.text(path) or b"")):
            name = match[1].decode(errors="replace")
            if f"{written}/".startswith(f"{name}/"):
                return _at(files, joined(folder, written[len(name) + 1 :]))
    return None


def successor(before: Files, after: Files, module: str, new_path: str | None) -> str | None:
    """No one imports tests. A package keeps its name when its whole module moves."""
    if module.endswith(_TESTS) or not _at(before, module[:-1]):
        return module
    is_kept = new_path and _import_path(before, module[:-1]) == _import_path(after, folder_of(new_path))
    return _at(after, module[:-1]) or (f"{folder_of(new_path)}/" if new_path and is_kept else None)


def package_of(files: Files, path: str) -> str:
    outline = files.outline(path) if path.endswith("_test.go") else None
    return folder_of(path) + (_TESTS if outline and EXTERNAL_TEST in outline.facts else "/")


def folders(package: str) -> list[str]:
    return [package.rstrip("/")]


def is_optional(path: str, outline: Outline) -> bool:
    return CONSTRAINED in outline.facts or bool(_PLATFORM.search(path))


def _at(files: Files, folder: str) -> str | None:
    has_code = any(name.endswith(".go") and not name.endswith("_test.go") for name in files.listing(folder))
    return f"{folder}/" if has_code else None


def _import_path(files: Files, folder: str) -> tuple[bytes | None, str]:
    roots = (one for one in (folder, *parents(folder), "") if files.has(joined(one, "go.mod")))
    root = next(roots, "")
    match = _MODULE.search(files.text(joined(root, "go.mod")) or b"")
    return match and match[1], folder[len(root) :].strip("/")
