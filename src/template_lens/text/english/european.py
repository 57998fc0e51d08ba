"""Moved."""

from template_lens.text.other_languages import IN_OTHER_LANGUAGES as IN_OTHER_LANGUAGES
from template_lens.text.other_languages import SMALL_NUMBERS

NUMBER_WORDS = SMALL_NUMBERS
