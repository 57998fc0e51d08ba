"""The one error that a user can cause."""


class TemplateLensError(Exception):
    """Bad input. The message names the cause and the remedy."""

    def __init__(self, message: str, reason: str = "bad input") -> None:
        super().__init__(message)
        # A short, fixed phrase, by which a run counts the problems that it excluded.
        self.reason = reason
