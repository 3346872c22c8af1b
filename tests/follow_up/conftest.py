from tests.week.conftest import conflicting, office, overtaken  # noqa: F401
