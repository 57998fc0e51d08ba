"""Which model the user asked for, before anything is loaded."""

from dataclasses import dataclass


@dataclass(frozen=True)
class ModelRequest:
    name: str
    device: str | None = None
    dtype: str | None = None
    revision: str | None = None
    trust_remote_code: bool = False
