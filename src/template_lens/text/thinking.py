"""Where an answer's thinking ends and its reply begins."""

_OPEN, _CLOSE = "<think>", "</think>"


def thinking_length(answer: str, context: str = "") -> int:
    """How many characters of the answer are a `<think>` block. The chat markup may open it."""
    if _CLOSE in answer:
        return answer.index(_CLOSE) + len(_CLOSE)
    is_open = answer.lstrip().startswith(_OPEN) or context.rstrip().endswith(_OPEN)
    return len(answer) if is_open else 0
