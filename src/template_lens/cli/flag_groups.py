"""Flags that several commands share are the fields of a dataclass, which a command takes whole."""

import inspect
from collections.abc import Callable
from dataclasses import fields, is_dataclass
from functools import wraps
from typing import Any


def spread_groups(command: Callable[..., None]) -> Callable[..., None]:
    """The command as typer needs it: with a parameter for each field of each group."""
    own = inspect.signature(command).parameters
    groups = {name: p.annotation for name, p in own.items() if is_dataclass(p.annotation)}
    flat = [
        flag.replace(kind=flag.KEYWORD_ONLY)
        for name, parameter in own.items()
        for flag in (_parameters(groups[name]) if name in groups else [parameter])
    ]

    @wraps(command)
    def call(**flags: Any) -> None:
        grouped = {name: _gather(group, flags) for name, group in groups.items()}
        command(**grouped, **flags)

    call.__signature__ = inspect.Signature(flat)  # type: ignore[attr-defined]
    call.__annotations__ = {flag.name: flag.annotation for flag in flat}
    return call


def _parameters(group: Any) -> list[inspect.Parameter]:
    return list(inspect.signature(group).parameters.values())


def _gather(group: Any, flags: dict[str, Any]) -> Any:
    return group(**{field.name: flags.pop(field.name) for field in fields(group)})
