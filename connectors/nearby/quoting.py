"""Whatever a teammate chose is cut short and quoted, so that it cannot pass for our words."""

import json


def inert(text: str, most: int) -> str:
    """One line with nothing invisible in it, of at most this many characters."""
    shown = "".join(one if one.isprintable() else one.encode("unicode_escape").decode() for one in text[: most + 1])
    return shown if len(shown) <= most else shown[: most - 1] + "…"


def quoted(text: str, most: int = 80) -> str:
    """A JSON string. Agents wrap a hook's text in tags, so it holds no angle brackets either."""
    kept = most
    while True:
        shown = json.dumps(inert(text, kept), ensure_ascii=False).replace("<", "\\u003c").replace(">", "\\u003e")
        if len(shown) <= 2 * most or kept <= 1:
            return shown
        kept //= 2
