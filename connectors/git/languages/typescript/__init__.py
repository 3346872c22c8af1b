"""TypeScript and JavaScript, as ES modules or CommonJS."""

from connectors.git.languages.interface import Language, Outline
from connectors.git.languages.typescript import declarations, mentions, modules

# What browsers, Node and test runners provide, and people also import or declare for themselves.
_USUAL = """
AbortController AbortSignal Array Blob Boolean Buffer Comment CustomEvent Date Document Element Error Event
EventTarget File FormData Function Headers Image Iterator JSON JSX Location Map Math MessageChannel Node Notification
Number Object Option Promise Proxy Range React ReadableStream Reflect RegExp Request RequestInit Response Selection
Set Storage String Symbol Text TextDecoder TextEncoder TransformStream URL URLSearchParams WeakMap WeakSet WebSocket
Window Worker WritableStream Awaited Exclude Extract NonNullable Omit Parameters Partial Pick Readonly Record Required
ReturnType __dirname __filename after afterAll afterEach atob before beforeAll beforeEach btoa clearInterval
clearTimeout console crypto describe document exports expect fetch global globalThis history isFinite isNaN it jest
location module navigator parseFloat parseInt performance process queueMicrotask require self setImmediate setInterval
setTimeout structuredClone suite test undefined vi window
"""
_GLOBALS = frozenset(_USUAL.split())
_INHERENT = frozenset(("hasOwnProperty", "toLocaleString", "toString", "valueOf", "prototype"))


def _is_global(outline: Outline, name: str) -> bool:
    """A script shares its names with every other."""
    return name in _GLOBALS or declarations.MODULE not in outline.facts


LANGUAGE = Language(
    "typescript",
    declarations.declarations,
    mentions.WORDS,
    mentions.mentions,
    mentions.FUNCTIONS,
    mentions.scope_of,
    mentions.value_of,
    modules.find,
    modules.successor,
    is_global=_is_global,
    is_inherent=_INHERENT.__contains__,
    constructor="constructor",
    checks_calls=lambda path: path.endswith(("ts", "tsx")),
)
