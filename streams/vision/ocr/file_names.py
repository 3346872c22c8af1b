"""File names in what OCR has read."""

import re
from typing import NamedTuple

from streams.vision.ocr.boxes import Box

_EXTENSIONS = (
    "py pyi pyx ipynb js jsx mjs cjs ts tsx mts vue svelte astro html htm css scss sass less json jsonc jsonl yaml "
    "yml toml ini cfg conf xml svg md mdx rst txt adoc tex org csv tsv log lock sql graphql gql proto prisma c h cc "
    "cpp cxx hpp hh cu m mm cs fs vb go mod rs zig nim java kt kts scala groovy gradle clj cljs swift dart rb erb "
    "rake php pl pm lua r jl ex exs erl hs ml elm el lisp scm vim sh bash zsh fish ps1 bat tf hcl nix cmake mk bzl "
    "properties sol v sv vhd asm s glsl j2 hbs twig csproj xaml plist patch diff env pem key tfvars tfstate kdbx ppk "
    "p12 gpg"
)
_BARE = (
    "Makefile GNUmakefile Dockerfile Containerfile Jenkinsfile Gemfile Rakefile Procfile Vagrantfile Justfile "
    "Caddyfile CODEOWNERS LICENSE README COMMIT_EDITMSG id_rsa id_ed25519 id_ecdsa authorized_keys kubeconfig"
)
_DOTTED = r"env(rc)?|git[a-z-]+|[a-z]+(rc|ignore)|editorconfig|pgpass|htpasswd|profile"
_EXTENSION = "|".join(sorted(_EXTENSIONS.split(), key=len, reverse=True))

FILE = re.compile(
    r"(?<![\w.])(?P<folder>(?:[A-Z]:|~)?[/\\]?(?:[\w.@()\[\]-]+[/\\])*)"
    rf"(?P<name>\.(?:{_DOTTED})(?:\.\w+)*|(?:[\w$]|\[(?=[\w.]+\]))[\w.+\[\]-]*\.(?i:{_EXTENSION})|(?:{'|'.join(_BARE.split())})(?:\.\w+)?"
    r"|env\.(local|dev|prod|test|stag)\w*|(?<=[/\\])credentials|(?<=\.ssh/)\w+)(?![\w/]|\.\w)",
    re.ASCII,
)
PROMPT = re.compile(r"\w@[\w.-]+:\s?[~/].*[$#]|^[$%>]\s")
_ZERO = re.compile(r"(?<![\d_x])0(?=[a-z]{3})")
_CAPITAL = re.compile(r"(?<=\w\.)[CJPSVX](?=[a-z]{1,4}(?![\w.]))")
"""At the start of an extension, the letters whose capitals differ only in size."""
_SPLIT = re.compile(rf"(?<=\w)(\s\.\s|\.\s|,(?=[a-z]))(?=({_EXTENSION})\b)|(?<=\w/)\s")


class Mention(NamedTuple):
    """One place where an editor names a file, with what it says of it there."""

    path: str
    box: Box
    unsaved: bool = False
    line: int | None = None
    symbol: str | None = None

    @property
    def name(self) -> str:
        return self.path.rpartition("/")[2].lower()


def mended(text: str) -> str:
    """In a fixed-width font a dot has so much room that OCR reads a space after it, and O is much like 0."""
    joined = _SPLIT.sub(lambda match: "." if match[1] else "", text)
    return _CAPITAL.sub(lambda match: match[0].lower(), _ZERO.sub("O", joined))


def path_of(match: re.Match[str]) -> str:
    """Without a first folder that the editor has cut short, as in `<rc/web/index.ts`."""
    path = match[0].replace("\\", "/")
    is_cut = match.string[: match.start()].endswith(("<", "…")) or path.startswith("..")
    return path.partition("/")[2] or path if is_cut else path
