"""A replay passes recorded events into a new pod as they are. Nothing is decided again."""

from msgspec.structs import replace

from schemas.events import InterventionRaised, PodCreated
from schemas.signals import Replayed
from streams.rules.state.decision import Decision, Undecidable, derived_id


def pass_through(decision: Decision, signal: Replayed) -> None:
    pod = decision.pod
    if pod.exists and pod.replay != signal.replay:
        raise Undecidable("a replay needs a new pod, and this one exists")
    if not pod.exists and not (signal.events and isinstance(signal.events[0], PodCreated)):
        raise Undecidable("a replay must start with the creation of its pod")
    for event in signal.events:
        if isinstance(event, PodCreated):
            decision.emit(replace(event, replay=signal.replay))
        else:
            # New ids, or subscribers would drop the replay's interventions as repeats.
            names = [name for name in ("episode", "intervention", "lead", "lesson") if name in event.__struct_fields__]
            event = replace(event, **{name: derived_id(decision.pod_id, getattr(event, name)) for name in names})
            if isinstance(event, InterventionRaised):
                cards = {member: derived_id(decision.pod_id, card) for member, card in event.part_of.items()}
                event = replace(event, part_of=cards)
            decision.emit(event)
