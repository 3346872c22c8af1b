"""The answer to `merge_order`."""

from connectors.mcp import results
from connectors.mcp.results import MAX_LISTED
from connectors.nearby.quoting import inert
from podmate.laptop.comparing.naming import named
from podmate.laptop.comparing.order import landing_order
from podmate.laptop.mcp.checkout import Viewpoint


def merge_order(view: Viewpoint, refs: list[str]) -> results.Order:
    steps, problems = landing_order(named(refs, view.location.root, alone=True))
    clean = sum(not step.paths for step in steps)
    message = (
        f"{clean:,} of {len(steps):,} can land as they are, in this order." if steps else "There is no work to land."
    )
    return results.Order(
        message=message + " Some work could not be compared: see `not_compared`." * bool(problems),
        steps=[
            results.Step(
                branch=inert(step.branch, 255),
                conflicts_with=[inert(name, 255) for name in step.conflicts_with[:MAX_LISTED]],
                paths=[inert(path, 200) for path in step.paths[:MAX_LISTED]],
                breaks=[inert(why, 600) for why in step.breaks[:MAX_LISTED]],
                same_as=[inert(name, 255) for name in step.same_as[:MAX_LISTED]],
            )
            for step in steps[:MAX_LISTED]
        ],
        omitted=len(steps[MAX_LISTED:]),
        not_compared=[inert(problem, 400) for problem in problems[:MAX_LISTED]],
    )
