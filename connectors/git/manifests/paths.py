"""Which files are migrations or lists of requirements, by their paths alone."""

import re

_NUMBERED_SQL = re.compile(r"(?:V(\d+(?:[._]\d+)*)__.*|(\d+)(?:[-_.].*)?)\.sql")
_SQL_FOLDER = re.compile(r"migrat|schema|flyway|evolution|upgrade|patches|(^|/)(db|database|sql)$", re.IGNORECASE)
_NOT_A_HISTORY = re.compile(r"seed|fixture|testdata|example|sample", re.IGNORECASE)
_DATED = re.compile(r"(19|20)\d\d([-_.]?[01]\d[-_.]?[0-3]\d)(?!\d)")
_PYTHON_MIGRATION = re.compile(r"(^|/)(migrations/\d+_\w*|(versions|alembic|migrations)/(.*/)?[^/_][^/]*)\.py$")
_REQUIREMENTS = re.compile(r"(^|/)(requirements/[^/]+|[^/]*(requirements|constraints)[^/]*)\.(txt|in)$")


def sql_number(path: str) -> str | None:
    """Flyway's `V1_2__name.sql` anywhere, or `0012_name.sql` in a folder that is named for such files.

    A day is no number: several files may have the same, and run in the order of their names.
    """
    folder, _, name = path.rpartition("/")
    if not (match := _NUMBERED_SQL.fullmatch(name)):
        return None
    is_history = _SQL_FOLDER.search(folder) and not _NOT_A_HISTORY.search(folder.rpartition("/")[2])
    if not match[1] and (_DATED.match(name) or not is_history):
        return None
    return re.sub(r"(\.0)+$", "", ".".join(str(int(part)) for part in re.split("[._]", match[1] or match[2])))


def is_migration(path: str) -> bool:
    return bool(_PYTHON_MIGRATION.search(path)) or sql_number(path) is not None


def lists_requirements(path: str) -> bool:
    return path.rpartition("/")[2] in ("pyproject.toml", "package.json") or bool(_REQUIREMENTS.search(path))


def project_of(path: str) -> str:
    """The folder whose lists of requirements belong together."""
    folder = path.rpartition("/")[0]
    above, _, name = folder.rpartition("/")
    return above if name == "requirements" and path.endswith((".txt", ".in")) else folder
