"""The store's verdicts on pairs of work. A repeated `check` reads them too, so this imports nothing that takes time."""

import os

_ASKED = "SELECT value FROM facts WHERE name IN ('own_judged', 'judged') AND value != '[]' ORDER BY name DESC"


def stored_verdicts(path: str) -> list[str]:
    """Lists in JSON, this machine's before the server's. A store that cannot be read has none."""
    if not os.path.exists(path):
        return []
    # The package around this module takes several times as long to import.
    import _sqlite3

    try:
        db = _sqlite3.connect(path, 1)
        try:
            return [value for (value,) in db.execute(_ASKED)]
        finally:
            db.close()
    except _sqlite3.Error:
        return []
