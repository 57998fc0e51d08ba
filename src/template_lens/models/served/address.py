"""A server's address, with its credentials kept apart from what may be shown."""

import os
import re
from base64 import b64encode
from dataclasses import dataclass, field
from typing import Self
from urllib.parse import SplitResult, parse_qsl, quote, unquote, urlsplit

from template_lens.errors import TemplateLensError

KEY_VARIABLE = "TEMPLATE_LENS_API_KEY"

_OPENAI = re.compile(r"https://(?:[a-z]+\.)?api\.openai\.com(?::443)?/")
# With no scheme, "localhost:8000/v1" is still meant as an address, and is refused as one.
_ADDRESS = re.compile(r"\s*(?:[A-Za-z]+://|(?:\S*@)?[\w.-]+:\d+(?:[/?]|\s*$))")
# A shorter key is a placeholder, such as "EMPTY" or "x", which an answer may hold by chance.
_SHORTEST_SECRET = 8
_HIDDEN = "[hidden]"


def is_address(name: object) -> bool:
    return isinstance(name, str) and _ADDRESS.match(name) is not None


@dataclass(frozen=True)
class Address:
    # Without a user, a password or a query.
    base: str = field(repr=False)
    query: dict[str, str] = field(repr=False)
    # The value of the Authorization header, if there is one.
    authorization: str | None = field(repr=False)
    secrets: tuple[str, ...] = field(repr=False)
    # Whether the OPENAI_* variables are meant for it: it is OpenAI's own, or OPENAI_BASE_URL.
    is_openai: bool

    @classmethod
    def parse(cls, text: str, api_key: str | None = None) -> Self:
        """Read an address, and find the key that is meant for it. No error repeats either."""
        parts = _split(text)
        if parts is None:
            raise TemplateLensError(
                "The server's address cannot be read. Write it like http://127.0.0.1:8000/v1, "
                f"and give any key in {KEY_VARIABLE}."
            )
        base, query = _base(parts), dict(parse_qsl(parts.query))
        named = _split(os.environ.get("OPENAI_BASE_URL", ""))
        is_openai = bool(_OPENAI.match(base)) or (named is not None and _base(named) == base)
        key = _key(api_key, is_openai)
        secrets = [key, *query.values()]
        authorization = f"Bearer {key}" if key else None
        if login := parts.netloc.rpartition("@")[0]:
            user, _, password = map(unquote, login.partition(":"))
            basic = b64encode(f"{user}:{password}".encode(errors="replace")).decode()
            authorization = f"Basic {basic}"
            secrets += [basic, password or user]
        spellings = {own for secret in secrets if secret for own in (secret, quote(secret, ""))}
        longest_first = tuple(sorted(spellings, key=len, reverse=True))
        return cls(base, query, authorization, longest_first, is_openai)

    @property
    def shown(self) -> str:
        return self.without_secrets(self.base)

    def without_secrets(self, text: str) -> str:
        for secret in self.secrets:
            if len(secret) >= _SHORTEST_SECRET:
                text = text.replace(secret, _HIDDEN)
        return text

    def without_any_secret(self, text: str) -> str:
        """For a server's own messages, which can spare even a short word."""
        text = self.without_secrets(text)
        for secret in self.secrets:
            # A long one may be quoted in part, as in "sk-proj-ab***cd".
            rest = r"\S*" if len(secret) > _SHORTEST_SECRET else r"(?!\w)"
            text = re.sub(rf"(?<!\w){re.escape(secret[:_SHORTEST_SECRET])}{rest}", _HIDDEN, text)
        return text


def _split(text: str) -> SplitResult | None:
    try:
        parts = urlsplit(text.strip())
        is_whole = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        return None
    # An unescaped "/", "?" or "#" in a password leaves its "@" beyond the host.
    is_torn = "@" in parts.path + parts.fragment or re.search(r"\s", text.strip())
    return parts if is_whole and not is_torn else None


def _base(parts: SplitResult) -> str:
    host = parts.netloc.rpartition("@")[2].lower()
    return f"{parts.scheme}://{host}{parts.path.rstrip('/') or '/v1'}"


def _key(given: str | None, is_openai: bool) -> str:
    sources = {"api_key": given, KEY_VARIABLE: os.environ.get(KEY_VARIABLE)}
    if is_openai:
        sources["OPENAI_API_KEY"] = os.environ.get("OPENAI_API_KEY")
    for name, key in sources.items():
        if key is None:
            continue
        if not (isinstance(key, str) and key.strip().isascii() and key.strip().isprintable()):
            raise TemplateLensError(
                f"{name} holds a line break, or a character that is not ASCII. Copy the key again."
            )
        if key.strip():
            return key.strip()
    return ""
