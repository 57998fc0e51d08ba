"""Requests to one server: retried within bounds, and with each fault as one clear error."""

import os
import random
import re
import ssl
import threading
import time
from collections.abc import Mapping
from contextlib import suppress
from email.utils import parsedate_to_datetime
from importlib.util import find_spec
from typing import Any, TypeVar

from pydantic import BaseModel

from template_lens.errors import TemplateLensError
from template_lens.models.served.address import KEY_VARIABLE, Address
from template_lens.printable import one_line

Reply = TypeVar("Reply", bound=BaseModel)

TIMEOUT_VARIABLE = "TEMPLATE_LENS_TIMEOUT"
TRIES = 5
FIRST_WAIT = 0.5
LONGEST_WAIT = 120.0
_DEFAULT_TIMEOUT = 300.0
_CONNECT_TIMEOUT = 10.0
_BUSY = (408, 409, 429)
_BAD_REQUEST = (400, 413, 422)
_ABOUT_CONTENT = ("content_filter", "content_policy_violation", "invalid_prompt")
_ABOUT_LENGTH = re.compile(r"context|too (?:long|large)|maximum (?:model )?len", re.IGNORECASE)


class ServerError(TemplateLensError):
    """With the reason "server", no other problem would fare better, and a run stops."""

    def __init__(self, message: str, reason: str = "server", parameter: str | None = None) -> None:
        super().__init__(message, reason)
        # The parameter of the request that the server refused, if it named one.
        self.parameter = parameter


class Connection:
    def __init__(self, address: Address) -> None:
        self.address = address
        self._timeout = _timeout()
        self._client = _open_client(address, self._timeout)
        # A rate limit holds back every request, not only the one that met it.
        self._not_before = 0.0
        self._answered = 0

    def ask(
        self,
        path: str,
        body: Mapping[str, Any] | None,
        shape: type[Reply],
        given_up: threading.Event | None = None,
    ) -> Reply:
        """Post the body, or get the path if there is none. Setting `given_up` ends the retries."""
        import openai

        given_up = given_up or threading.Event()
        tries, answered = 0, self._answered
        while True:
            self._await_turn(given_up)
            try:
                reply = shape.model_validate(self._send(path, body))
                self._answered += 1
                return reply
            except (ValueError, RecursionError):
                fault = self._fault(
                    f"sent a malformed reply to {path}. Check that it is an OpenAI-compatible "
                    "server, whose address usually ends in /v1."
                )
                break
            except openai.APIError as error:
                # While others get through a rate limit, this request only awaits its turn.
                is_queued = getattr(error, "status_code", 0) == 429 and answered < self._answered
                tries, answered = 1 if is_queued else tries + 1, self._answered
                fault, wait = self._explain(error, path, tries), _wait_after(error, tries)
            if wait is None or wait > LONGEST_WAIT or tries == TRIES:
                break
            self._not_before = max(self._not_before, time.monotonic() + wait)
        # Raised out here, it is not chained to the client's error, which may hold the key.
        raise fault

    def _await_turn(self, given_up: threading.Event) -> None:
        while not given_up.is_set() and (wait := self._not_before - time.monotonic()) > 0:
            given_up.wait(wait)
        if given_up.is_set():
            raise self._fault("was not asked, since another request failed.")

    def _send(self, path: str, body: Mapping[str, Any] | None) -> object:
        if body is None:
            return self._client.get(path, cast_to=object)
        return self._client.post(path, body=dict(body), cast_to=object)

    def _explain(self, error: Exception, path: str, tries: int) -> ServerError:
        import openai

        if isinstance(error, openai.APITimeoutError):
            return self._fault(
                f"timed out. Check that it is running, or allow it more than {self._timeout:g} "
                f"seconds with {TIMEOUT_VARIABLE}."
            )
        if not isinstance(error, openai.APIStatusError):
            return self._fault(
                f"could not be reached{self._quoted(error.__cause__)}. Check the address, and "
                "that the server is running."
            )
        status, said = error.status_code, self._quoted(_message_in(error.body))
        if status in (401, 403):
            # Its own words stay out: servers echo a part of the key, which could not be found.
            what = "refused the key" if self.address.authorization else "wants a key"
            return self._fault(f"{what} (HTTP {status}). Set {KEY_VARIABLE} to one that it takes.")
        if 300 <= status < 400:
            return self._fault(
                f"redirects to another address (HTTP {status}), and nothing is sent there. Give "
                "the final address yourself."
            )
        if status == 429:
            return self._fault(f"is limiting the rate of requests (HTTP 429){said}. Try later.")
        if status in _BAD_REQUEST and _ABOUT_LENGTH.search(said):
            return self._fault(
                f"finds the text too long{said}. Shorten it, or lower max_new_tokens.", "too long"
            )
        if status in _BAD_REQUEST and error.code in _ABOUT_CONTENT:
            return self._fault(f"refused this text{said}. Reword it.", "refused by the server")
        if status >= 500 or status in _BUSY:
            return self._fault(
                f"failed {tries} times (HTTP {status}){said}. See the server's log, and try again."
            )
        other_way = " Without a tokenizer, chat is used instead." * (path == "/completions")
        return self._fault(
            f"refused a request to {path} (HTTP {status}){said}. Check the served name, and the "
            f"address, which usually ends in /v1.{other_way}",
            parameter=str(error.param),
        )

    def _quoted(self, said: object) -> str:
        text = one_line(self.address.without_any_secret(str(said or "")), 200).rstrip(".")
        return f': "{text}"' if text else ""

    def _fault(
        self, what: str, reason: str = "server", parameter: str | None = None
    ) -> ServerError:
        return ServerError(f"The server at {self.address.shown} {what}", reason, parameter)


def _open_client(address: Address, timeout: float) -> Any:
    if find_spec("openai") is None:
        raise TemplateLensError(
            "A served model needs the extra 'served'. Install it: "
            "pip install 'template-lens[served]'",
            "missing extra",
        )
    import openai

    # With trust_env off there is no proxy, but a private certificate authority must still work.
    has_own_roots = os.environ.get("SSL_CERT_FILE") or os.environ.get("SSL_CERT_DIR")
    transport = openai.DefaultHttpxClient(
        follow_redirects=False,
        trust_env=False,
        verify=ssl.create_default_context() if has_own_roots else True,
    )
    return openai.OpenAI(
        base_url=address.base,
        api_key="none",
        default_headers={"Authorization": address.authorization} if address.authorization else None,
        default_query=address.query,
        timeout=openai.Timeout(timeout, connect=min(timeout, _CONNECT_TIMEOUT)),
        # The client's own retries would repeat a time-out, and know nothing of other requests.
        max_retries=0,
        http_client=transport,
    )


def _timeout() -> float:
    text = os.environ.get(TIMEOUT_VARIABLE, "").strip()
    with suppress(ValueError):
        if 0 < (seconds := float(text or _DEFAULT_TIMEOUT)) < 1e6:
            return seconds
    raise TemplateLensError(f"{TIMEOUT_VARIABLE} is {text!r}. Set it to a number of seconds.")


def _wait_after(error: Exception, tries: int) -> float | None:
    """The seconds until another try, or None where one would not help."""
    import openai

    backoff: float = FIRST_WAIT * 2 ** (tries - 1) * random.uniform(0.75, 1)
    if not isinstance(error, openai.APIStatusError):
        return None if isinstance(error, openai.APITimeoutError) else backoff
    if error.status_code < 500 and error.status_code not in _BUSY:
        return None
    return max(backoff, _asked_wait(error.response.headers))


def _asked_wait(headers: Mapping[str, str]) -> float:
    with suppress(KeyError, ValueError):
        return float(headers["retry-after-ms"]) / 1000
    with suppress(KeyError, ValueError):
        return float(headers["retry-after"])
    with suppress(KeyError, ValueError, OverflowError):
        return parsedate_to_datetime(headers["retry-after"]).timestamp() - time.time()
    return 0.0


def _message_in(body: object) -> object:
    if isinstance(body, dict):
        return body.get("message") or body.get("detail") or body.get("error")
    return body
