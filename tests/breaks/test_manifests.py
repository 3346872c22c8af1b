"""Migrations, and requirements."""

from itertools import product

import pytest
from packaging.specifiers import SpecifierSet

from connectors.git.manifests.versions import npm_range, poetry_range, prefixes, python_range
from tests.support.repos import agreed


def django(name, parent, app="shop"):
    body = f"class Migration(migrations.Migration):\n    dependencies = [('{app}', '{parent}'), ('x', '0001_a')]\n"
    return {f"{app}/migrations/{name}.py": body}


def alembic(name, parent, more=""):
    return {f"alembic/versions/{name}.py": f"revision: str = '{name}'\ndown_revision = '{parent}'\n{more}"}


def sql(*paths):
    return {path: f"-- {path}\n" for path in paths}


BASE = {
    **django("0001_initial", ""),
    **sql("db/V1__start.sql", "migrations/001_start.up.sql", "migrations/001_start.down.sql"),
    "pyproject.toml": '[project]\ndependencies = [\n  "click",\n]\n\n'
    "[project.optional-dependencies]\nold = []\n\nnew = []\n",
    "requirements.txt": "flask\n\n# more\n\nrich\n",
    "requirements-old.txt": "six==1.0\n",
    "web/package.json": '{\n"dependencies": {\n"a": "1"\n},\n"private": true,\n"devDependencies": {\n"b": "1"\n}\n}\n',
}
NEW = {"pyproject.toml": ('  "click",\n', '  "click",\n  "attrs>=23",\n')}
SECOND = django("0002_a", "0001_initial")

BREAKS = {
    "Django's number": (SECOND, django("0002_b", "0001_initial"), "same_migration shop/migrations"),
    "Django's parent": (SECOND, django("0003_b", "0001_initial"), "same_migration shop/migrations"),
    "Alembic's parent": (alembic("aa", "00"), alembic("bb", "00"), "same_migration alembic/versions"),
    "a timestamp": (
        sql("migrations/20240105093000_a.sql"),
        sql("migrations/20240105093000_b.sql"),
        "same_migration migrations",
    ),
    "Flyway": (sql("db/V2__a.sql"), sql("db/V2_0__b.sql"), "same_migration db"),
    "numbered SQL": (
        sql("migrations/002_a.up.sql", "migrations/002_a.down.sql"),
        sql("migrations/2_b.sql"),
        "same_migration migrations",
    ),
    "two files": (
        NEW,
        {"requirements.txt": ("rich\n", "rich\nAttrs[x] <22 \\\n  --hash=sha256:0  # old\n")},
        "clashing_requirements attrs",
    ),
    "one file": (
        {"requirements.txt": ("flask\n", "attrs~=23.1\nflask\n")},
        {"requirements.txt": ("rich\n", "rich\nattrs==22.*\n")},
        "clashing_requirements attrs",
    ),
    "an extra": (NEW, {"pyproject.toml": ("old = []", 'old = ["attrs<22"]')}, "clashing_requirements attrs"),
    "npm": (
        {"web/package.json": ('"a": "1"', '"a": "1", "vue": "^3.1"')},
        {"web/package.json": ('"b": "1"', '"b": "1", "vue": "1.x || ~2.6"')},
        "clashing_requirements vue",
    ),
}
FINE = {
    "a day": (sql("migrations/20240105_a.sql"), sql("migrations/20240105_b.sql")),
    "a day and a time": (sql("migrations/2024-01-05-0900_a.sql"), sql("migrations/2024-02-07-1000_b.sql")),
    "seed data": (sql("migrations/seeds/01_users.sql"), sql("migrations/seeds/01_items.sql")),
    "another app": (SECOND, django("0002_b", "0001_initial", "blog")),
    "one follows the other": (SECOND, django("0002_b", "0002_a")),
    "the same migration": (SECOND, SECOND),
    "a labelled branch": (alembic("aa", "00"), alembic("bb", "00", "branch_labels = ('x',)\n")),
    "numbered examples": (sql("examples/01_a.sql"), sql("examples/01_b.sql")),
    "ranges that overlap": (NEW, {"requirements.txt": ("rich", "attrs<=23")}),
    "another project": (NEW, {"tools/requirements.txt": "attrs<22\n"}),
    "two extras": (
        {"pyproject.toml": ("new = []", 'new = ["attrs>=23"]')},
        {"pyproject.toml": ("old = []", 'old = ["attrs<22"]')},
    ),
    "other environments": (
        {"requirements-a.txt": "-r requirements.txt\nattrs>=23; os_name=='nt'\n"},
        {"requirements.txt": ("rich", "attrs<22; os_name!='nt'")},
    ),
    "lists that differ already": ({"requirements.txt": ("flask", "six==2.0")}, {"requirements-old.txt": "six==1.1\n"}),
}


@pytest.mark.parametrize("case", BREAKS)
def test_two_that_cannot_both_hold_are_one_break(merged, case):
    left, right, expected = BREAKS[case]
    assert [found.rpartition(" ")[0] for found in merged(BASE, left, right)] == [expected]


@pytest.mark.parametrize("case", FINE)
def test_two_that_can_both_hold_raise_nothing(merged, case):
    assert merged(BASE, *FINE[case]) == []


def test_a_requirements_file_that_powershell_wrote_is_read(origin):
    alice, bob = origin.pair({"README": ""})
    alice.write("requirements.txt", "attrs==21.4\r\n".encode("utf-16"))
    bob.write("pyproject.toml", '\ufeff[project]\r\ndependencies = ["attrs>=23"]\r\n')
    assert agreed(alice, bob, kind="build") == {"requirements.txt": "clashing_requirements"}


def share_a_prefix(one, other):
    views = (one, other), (other, one)
    return any({*prefixes(a.floor, "1")} & {*prefixes(b.ceiling, "0")} for a, b in views)


def test_prefixes_meet_exactly_where_no_version_suits_both():
    versions = ("1.0", "1.2", "1.10", "2.0", "2024.1")
    written = [f"{operator}{version}" for operator, version in product(("<", "<=", "==", ">=", ">", "~="), versions)]
    candidates = ["0.1", *versions, *(f"{version}.5" for version in versions)]
    for pair in product(map(SpecifierSet, written), repeat=2):
        assert share_a_prefix(*map(python_range, pair)) == (not [*(pair[0] & pair[1]).filter(candidates)]), pair


@pytest.mark.parametrize("written", ["*", "", "latest", "workspace:^", "github:a/b", "^1 || ^3", ">=2.0.0-rc.1", "2"])
def test_an_npm_range_that_may_allow_a_version_does_not_exclude_it(written):
    assert not share_a_prefix(npm_range(written), npm_range("2.0.0"))


def test_poetry_has_carets_and_bare_versions():
    assert [share_a_prefix(poetry_range("^1.2"), poetry_range(other)) for other in ("1.9", "2.0", "<1.2", "*")] == [
        False,
        True,
        True,
        False,
    ]
