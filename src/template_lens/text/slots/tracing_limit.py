"""How many slots `trace` takes, checked before a model loads."""

from collections.abc import Collection

from template_lens.errors import TemplateLensError
from template_lens.text.problem import Problem
from template_lens.text.slots.kinds import Kind
from template_lens.text.slots.slot import Slot, resolve_slots

MAX_SLOTS = 64


def traceable_slots(problem: Problem, kinds: Collection[Kind] | None = None) -> list[Slot]:
    slots = resolve_slots(problem, kinds)
    if len(slots) > MAX_SLOTS:
        raise TemplateLensError(
            f"The prompt has {len(slots)} slots, but trace takes at most {MAX_SLOTS}, since each "
            "is a pass over the answer. Name fewer with --slot, or use classify.",
            reason="too many slots",
        )
    return slots
