"""The HTTP API as OpenAPI 3.1. The schemas come from the types that the routes decode and encode."""

import re
from collections.abc import Iterable
from importlib.metadata import version
from typing import Any, get_args

import msgspec
from msgspec import UNSET, Struct

from podmate.server.gateway.operations import IMAGE, Operation, Stream

JSON = "application/json"
STREAM = "text/event-stream"


class Problem(Struct):
    """One sentence naming the cause and, where there is one, the fix."""

    error: str


def describe(operations: list[Operation]) -> dict[str, Any]:
    components: dict[str, Any] = {}

    def schema(kind: Any) -> dict[str, Any]:
        (found,), parts = msgspec.json.schema_components([kind], ref_template="#/components/schemas/{name}")
        for name, part in parts.items():
            if components.setdefault(name, part) != part:
                raise TypeError(f"two types of the API are called {name}")
        return found

    def content(kind: Any) -> dict[str, Any]:
        if isinstance(kind, Stream):
            return {"content": {STREAM: {"schema": schema(kind.of)}}}
        if isinstance(kind, str):
            return {"content": {kind: {"schema": {"type": "string", "format": "binary"} if kind == IMAGE else {}}}}
        return {"content": {JSON: {"schema": schema(kind)}}} if kind else {}

    paths: dict[str, dict[str, Any]] = {}
    for one in operations:
        method, path = one.route.split()
        parameters = [
            {"name": name, "in": where, "required": where == "path" or kind is str, "schema": schema(kind)}
            for where, kinds in (
                ("path", dict.fromkeys(re.findall(r"{(\w+)}", path), one.path)),
                ("query", one.query or {}),
            )
            for name, kind in kinds.items()
        ]
        answers = {
            str(status): {"description": "Done." if status != 202 else "Kafka has it."}
            | content(status != 204 and one.gives)
            for status in one.statuses
        }
        answers["4XX"] = {"description": "Refused. After 423 or 429, try again later.", **content(Problem)}
        answers["503"] = {"description": "Not ready: try again.", **content(Problem)}
        described = {"summary": one.summary, "parameters": parameters, "responses": answers}
        body = {"requestBody": {"required": one.needs_body, **content(one.takes)}} if one.takes else {}
        paths.setdefault(path, {})[method.lower()] = described | body | ({"security": []} if one.public else {})
    for struct in _only_in_answers(operations):
        if not struct.__struct_config__.omit_defaults:
            fields = msgspec.structs.fields(struct)
            components[struct.__name__]["required"] = [one.encode_name for one in fields if one.default is not UNSET]
    return {
        "openapi": "3.1.0",
        "info": {
            "title": "Podmate",
            "version": version("podmate"),
            "description": "The token names the pod and the member.",
        },
        "security": [{"member": []}],
        "paths": paths,
        "components": {"schemas": components, "securitySchemes": {"member": {"type": "http", "scheme": "bearer"}}},
    }


def _only_in_answers(operations: list[Operation]) -> set[type[Struct]]:
    """A default lets a request leave its field out, but an answer has it all the same."""
    given = _structs(one.gives.of if isinstance(one.gives, Stream) else one.gives for one in operations)
    return given - _structs(one.takes for one in operations)


def _structs(kinds: Iterable[Any]) -> set[type[Struct]]:
    """These types, and those that they are made of."""
    found = set[type[Struct]]()
    waiting = [*kinds]
    while waiting:
        waiting += get_args(kind := waiting.pop())
        if isinstance(kind, type) and issubclass(kind, Struct) and kind not in found:
            found.add(kind)
            waiting += (field.type for field in msgspec.structs.fields(kind))
    return found
