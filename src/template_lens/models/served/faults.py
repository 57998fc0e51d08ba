"""What went wrong with a request, whose fault that is, and what the user can do about it."""

import re
from collections.abc import Mapping
from typing import Any, NamedTuple

from template_lens.errors import TemplateLensError
from template_lens.models.served.address import KEY_VARIABLE, Address
from template_lens.printable import one_line

# The status that is given here to a reply which says 200, but which the server broke off.
BROKEN_OFF = 599
# The parameters without which a request still has a meaning.
_OPTIONAL = (
    "max_tokens", "temperature", "seed", "return_tokens_as_token_ids", "echo", "logit_bias",
)  # fmt: skip
BAD_REQUEST = (400, 413, 422)
_BUSY = (408, 409)

_AT_THE_LIMIT = re.compile(r"model output limit was reached")
_FILTERED = re.compile(r"content.(?:filter|policy)|invalid_prompt|moderation|input.*flagged")
_TOO_LONG = re.compile(r"context|too long|max(?:imum)?.(?:model.)?len|prompt has \d+ tokens")
_OUT_OF_RANGE = re.compile(r"range|between|maximum|minimum|at most|at least|must be|should be|[<>]")


class ServerError(TemplateLensError):
    """With the reason "server", no other problem would fare better, and a run stops."""

    def __init__(self, fault: "Fault", address: Address) -> None:
        message = f"The server at {address.shown} {fault.what}. {fault.remedy}"
        super().__init__(message, fault.reason)
        self.fault = fault


class Fault(NamedTuple):
    # It completes "The server at ...".
    what: str
    remedy: str
    reason: str = "server"
    status: int | None = None
    # The parameter that the server does not take.
    parameter: str | None = None

    def of_one_text(self) -> "Fault":
        """The same fault, of a server that answers other texts."""
        remedy = self.remedy if self.status is None else "See its log, or try again."
        return Fault(f"{self.what}, though it answers other texts", remedy, "failed at the server")


def filtered(said: str = "") -> Fault:
    return Fault(f"refused this text{said}", "Reword it.", "refused by the server")


def timed_out(seconds: float) -> Fault:
    return Fault(
        "timed out",
        f"Check that it is running, allow it more than {seconds:g} seconds with "
        "TEMPLATE_LENS_TIMEOUT, or send fewer requests at once with TEMPLATE_LENS_REQUESTS.",
    )


def unreachable(cause: object, address: Address) -> Fault:
    remedy = "Check the address, and that the server is running."
    return Fault(f"could not be reached{_quoted(cause, address)}", remedy)


def malformed(path: str) -> Fault:
    remedy = "Check that it is an OpenAI-compatible server, whose address usually ends in /v1."
    return Fault(f"sent a malformed reply to {path}", remedy)


def of_status(
    status: int, error: object, path: str, sent: Mapping[str, Any], address: Address
) -> Fault:
    """`error` is the reply's body, and `sent` the request's."""
    details = _details(error)
    said = _quoted(details.get("message"), address)
    words = f"{details.get('message')} {details.get('code')}".lower()
    if status in (*BAD_REQUEST, 403) and _FILTERED.search(words):
        return filtered(said)
    if status in BAD_REQUEST:
        if _AT_THE_LIMIT.search(words):
            return Fault(f"reached the limit of tokens{said}", "Raise it.", "cut off")
        if status == 413 or _TOO_LONG.search(words):
            return Fault(f"finds the text too long{said}", "Shorten it.", "too long")
        named = (n for n in _OPTIONAL if n in sent and (n in words or n == details.get("param")))
        if name := next(named, None):
            if _OUT_OF_RANGE.search(words):
                return Fault(f"does not take {sent[name]} as {name}{said}", "Choose another value.")
            return Fault(f"does not take {name}{said}", "Leave it out.", "parameter", status, name)
    if status == BROKEN_OFF:
        return Fault(f"broke off its reply every time{said}", "Try again.", "failed at the server")
    return _of_the_server(status, said, path, address)._replace(status=status)


def _of_the_server(status: int, said: str, path: str, address: Address) -> Fault:
    if status in (401, 403):
        # Its own words stay out: servers echo a part of the key, which could not be found.
        refused = "the key" if status == 401 else "the request"
        what = f"refused {refused}" if address.authorization else "wants a key"
        variable = "OPENAI_API_KEY" if address.is_openai else KEY_VARIABLE
        remedy = f"Set {variable} to a key that it takes, or pass api_key= in Python."
        return Fault(f"{what} (HTTP {status})", remedy)
    if status < 400:
        what = f"redirects to another address (HTTP {status}), and nothing is sent there"
        return Fault(what, "Give the final address yourself.")
    if status == 429:
        remedy = "Try later, or send fewer at once with TEMPLATE_LENS_REQUESTS."
        return Fault(f"is limiting the rate of requests (HTTP 429){said}", remedy)
    if status >= 500 or status in _BUSY:
        return Fault(f"failed every time (HTTP {status}){said}", "See its log, and try again.")
    remedy = "Check the served name, and the address, which usually ends in /v1."
    return Fault(f"refused a request to {path} (HTTP {status}){said}", remedy)


def _details(error: object) -> Mapping[str, Any]:
    """The error's `message`, `code` and `param`, however the server wraps them."""
    if isinstance(error, list) and error:
        return _details(error[0])
    if not isinstance(error, dict):
        return {"message": error}
    if "detail" in error and "message" not in error:
        return {"message": error["detail"]}
    return _details(error["error"]) if "error" in error else error


def _quoted(said: object, address: Address) -> str:
    text = one_line(address.without_any_secret(str(said or "")), 200).rstrip(".")
    return f': "{text}"' if text else ""
