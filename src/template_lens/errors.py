"""The errors that a user sees as a message, with no traceback."""


class TemplateLensError(Exception):
    """Bad input. The message names the cause and the remedy."""

    def __init__(self, message: str, reason: str = "bad input") -> None:
        super().__init__(message)
        # A short, fixed phrase, by which a run counts the problems that it excluded.
        self.reason = reason


class RunStoppedError(TemplateLensError):
    """A run cannot go on for now, through no fault of its input. It can be resumed."""
