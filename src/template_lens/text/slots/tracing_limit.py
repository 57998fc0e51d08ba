"""Moved."""

from template_lens.text.slots.slot import MAX_SLOTS as MAX_SLOTS
from template_lens.text.slots.slot import traceable_slots as traceable_slots
