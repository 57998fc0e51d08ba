"""LaTeX that lost a backslash to the escapes of JSON or TOML."""

import re

_ESCAPES = {
    "\t": ("t", "a tab"),
    "\f": ("f", "a form feed"),
    "\b": ("b", "a backspace"),
    "\r": ("r", "a carriage return"),
    "\n": ("n", "a line break"),
}
# Tabs and line breaks occur in sound text, so only the remains of a known command count there.
_REMAINS = re.compile(
    r"\t(?:imes|heta|riangle|ext(?:bf|it|rm)?(?=\{)|ilde(?=\{)|an(?=\s?[(\\]))(?![a-z])"
    r"|\r(?:ight(?:arrow)?|angle|floor|ceil)(?![a-z])|\n(?:eq|abla|otin)(?![a-z])"
    r"|[\f\x08][a-z]{2,20}"
)


def lost_backslash(text: str) -> str | None:
    """A note on the first command that an escape has spoiled, if one has."""
    if not (found := _REMAINS.search(text)):
        return None
    letter, character = _ESCAPES[found[0][0]]
    command = f"\\{letter}{found[0][1:]}"
    return (
        f"{command} was read as {character} and then {found[0][1:]!r}, because a backslash in "
        f"double quotes opens an escape. Double it (\\{command}), or use single quotes in TOML."
    )
