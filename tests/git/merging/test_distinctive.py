"""What the sidecar says about a changed file, for matching it with screens."""

import pytest

from connectors.git.syntax.imports import imports
from connectors.sidecar.worktree import Follower
from schemas.codec import encode
from tests.support.repos import KEYED


def reported(repo):
    return {file.path: file for file in Follower(repo.root, KEYED).read().changes.files}


@pytest.mark.parametrize(
    ("path", "source", "expected"),
    [
        (
            "a.py",
            "import os, re\r\nfrom livekit.rtc import Room\nfrom . import b\nimport the secret plan\n",
            ["os", "livekit.rtc"],
        ),
        (
            "a.tsx",
            "import a from '@s/x'\nimport {\n b\n} from \"y\"\nimport './c'\nconst z = require('z')\n",
            ["@s/x", "y", "z"],
        ),
        ("a.js", "import a from 'https://user:pw@host/x.js'\nlet s = \"from 'secret'\"\n", []),
        ("a.go", 'import (\n\t"fmt"\n\tp "a.io/pgx"\n)\nvar x = []string{\n\t"secret"\n}\n', ["fmt", "a.io/pgx"]),
        ("a.rs", "use tokio::sync;\nuse crate::b;\n", ["tokio"]),
        ("A.java", "import org.slf4j.Logger;\nimport static a.b.C.d;\n", ["org.slf4j", "a.b"]),
        ("a.rb", "require 'twilio-ruby'\nrequire_relative 'b'\n", ["twilio-ruby"]),
        ("a.c", '#include <curl/curl.h>\n#include "own.h"\n', ["curl/curl.h"]),
        ("a.txt", "import os\n", []),
    ],
)
def test_imports_are_package_names_and_nothing_else(path, source, expected):
    assert imports(path, source.encode()) == expected


def test_what_the_whole_repository_imports_is_left_out(origin):
    files = {f"shop/m {n}.py": "import flask\n" + "import celery\n" * (n == 0) for n in range(10)}
    repo = origin.found(files).seed
    repo.write(
        "shop/jobs.py", "import flask\nimport celery\nfrom shop.db import x\n\ndef retry():\n    return 'hush'\n"
    )
    file = reported(repo)["shop/jobs.py"]
    assert (file.imports, file.symbols) == (("celery",), ("retry",))
    assert b"hush" not in encode(file)


def test_depth_is_how_much_of_a_path_tells_it_from_its_namesakes(origin):
    depths = {"a/x/index.ts": 3, "b/x/index.ts": 3, "b/y/index.ts": 2, "README.md": 2, "d/readme.md": 2, "cart.py": 1}
    repo = origin.found(dict.fromkeys(depths, "old\n")).seed
    for path in depths:
        repo.write(path, "new\n")
    assert {path: file.depth for path, file in reported(repo).items()} == depths
