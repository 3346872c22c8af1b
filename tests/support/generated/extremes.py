"""Values of any record type, made from the edges of what its fields allow."""

import re
from datetime import datetime

from msgspec import inspect

from schemas.domain.work import FileChange, Report

TEXTS = ["", "a", "b", "0", "aa", "abcdef01", "100644", "160000", "alice", "bob", "a.py", "a/b.py", "A.py", "a/"]
TEXTS += ["a//b", "..", ".", "$where", "a.b", "a\0b", "\n", " ", "{}", "%s", "#", "a#01234567", "\u202e", "\U0010ffff"]
ODD_PATH = "$a/\n." * 800
TIMES = [
    "0001-01-01T00:00:00+23:59",
    "9999-12-31T23:59:59-01:00",
    "1970-01-01T00:00:00Z",
    "2999-12-31T23:59:59.999999Z",
]
TIMES += ["2026-01-05T09:00:00+00:01", "2026-01-05T09:00:00Z"] * 2


def extreme(chance, kind):
    """As parsed JSON. It may still break a rule that spans fields."""
    return _value(chance, inspect.type_info(kind))


def extreme_report(chance, seq):
    """Of one repository, with a file in common, or hardly any two would meet."""
    body = extreme(chance, Report) | {"seq": seq, "workspace": chance.choice(["a" * 8, "b" * 32])}
    if work := body["work"]:
        work["checkout"] |= {"root": "", "release": None, "repo": {"name": "shop", "marks": ["aa"]}}
        work["changes"] = {"files": [extreme(chance, FileChange) | {"path": chance.choice(["a.py", ODD_PATH])}]}
    return body


def conflicting_report(digest):
    """Two extreme reports seldom conflict, and two of these always do."""
    checkout = {"name": "\U0001f600" * 255, "branch": "$where", "repo": {"name": "shop", "marks": ["aa"]}}
    changes = {"files": [{"path": ODD_PATH, "status": "added", "digest": digest}]}
    return {"workspace": "c" * 8, "seq": 1, "work": {"checkout": checkout, "changes": changes}}


def _value(chance, kind):
    match kind:
        case inspect.Metadata():
            return _value(chance, kind.type)
        case inspect.StructType():
            wanted = (field for field in kind.fields if field.required or (field.name != "v" and chance.random() < 0.6))
            fields = {field.encode_name: _value(chance, field.type) for field in wanted}
            return _in_order(fields) | ({kind.tag_field: kind.tag} if kind.tag else {})
        case inspect.UnionType():
            return _value(chance, chance.choice([*kind.types, *kind.types[:1] * 2]))
        case inspect.VarTupleType():
            items = [_value(chance, kind.item_type) for _ in range(max(kind.min_length or 0, chance.randint(0, 2)))]
            return [*{one["path"]: one for one in items}.values()] if items and _has_path(items[0]) else items
        case inspect.TupleType():
            return [_value(chance, item) for item in kind.item_types]
        case inspect.DictType():
            return {_value(chance, kind.key_type): _value(chance, kind.value_type)}
        case inspect.LiteralType():
            return chance.choice(kind.values)
        case inspect.StrType():
            most = kind.max_length or 5_000
            texts = [*TEXTS, "a" * most, "\U0001f600" * most, "a/" * min(most // 2, 40)]
            return chance.choice([text for text in texts if _fits(text, kind)])
        case inspect.IntType() | inspect.FloatType():
            low = next((edge for edge in (kind.ge, kind.gt) if edge is not None), -(2**63))
            high = next((edge for edge in (kind.le, kind.lt) if edge is not None), 2**64 - 1)
            return chance.choice([low, high, min(max(low, 1), high), min(max(low, 2), high)])
        case inspect.DateTimeType():
            return datetime.fromisoformat(chance.choice(TIMES)).isoformat()
        case inspect.BoolType():
            return chance.random() < 0.5
        case inspect.NoneType():
            return None
    raise NotImplementedError(kind)


def _has_path(item):
    return isinstance(item, dict) and "path" in item


def _fits(text, kind):
    return (kind.min_length or 0) <= len(text) <= (kind.max_length or 2**20) and re.search(kind.pattern or "", text)


def _in_order(fields):
    for pair in (("start", "end"), ("new_start", "new_end")):
        if set(pair) <= fields.keys():
            fields |= dict(zip(pair, sorted(fields[name] for name in pair), strict=True))
    return fields
