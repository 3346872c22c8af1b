from tests.week.conftest import conflicting, office  # noqa: F401
