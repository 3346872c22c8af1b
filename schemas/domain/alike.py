"""How it reads that two sides look like the same change, wherever that is shown."""

from schemas.domain.collisions import Alike

COMPARE = "Compare them with `podmate diff` before anyone rebases."


def why_alike(alike: Alike, target: str | None = None) -> str:
    """`target` is the main branch's name."""
    if alike.commit:
        has = "already has" if alike.confirmed else "seems to have"
        return f"{target or 'main'} {has} the same change, as commit {alike.commit}: {alike.why}."
    return f"They {'are' if alike.confirmed else 'look like'} the same change: {alike.why}."
