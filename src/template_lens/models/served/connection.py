"""Requests to one server. The `openai` client repeats them, and each fault becomes one error."""

import os
import ssl
import threading
from collections.abc import Mapping
from contextlib import suppress
from typing import Any, TypeVar

import openai
from pydantic import BaseModel

from template_lens.errors import TemplateLensError
from template_lens.models.served import faults
from template_lens.models.served.address import Address
from template_lens.models.served.faults import Fault, ServerError
from template_lens.models.served.replies import Ending

Reply = TypeVar("Reply", bound=BaseModel)
Number = TypeVar("Number", int, float)
Body = Mapping[str, Any]

RETRIES = 4
_CONNECT_TIMEOUT = 10.0


class Connection:
    """Any number of threads may ask. At most `at_once` requests are under way."""

    def __init__(self, address: Address) -> None:
        self.address = address
        self.at_once = _setting("TEMPLATE_LENS_REQUESTS", 8, 1000, "a whole number, up to 1000")
        self._timeout = _setting("TEMPLATE_LENS_TIMEOUT", 300.0, 1e6, "a number of seconds")
        self._client = _open_client(address, self._timeout)
        self._turns = threading.Semaphore(self.at_once)
        self._answered = 0
        self._outage: Fault | None = None

    def ask(
        self, path: str, body: Body | None, shape: type[Reply], harmless: Body | None = None
    ) -> Reply:
        """Post the body, or get the path if there is none.

        After a fault of unknown cause, the `harmless` text is sent in place of the body's. If the
        server answers that, the fault lies with one text, and is no reason to stop a run.
        """
        earlier_outage = self._outage
        with self._turns:
            if self._outage is not None and self._outage is not earlier_outage:
                raise ServerError(self._outage, self.address)
            reply = self._send_in_turn(path, body, shape)
            if not isinstance(reply, Fault):
                return reply
            if reply.reason == "server" and body and harmless:
                other = self._send(path, {**body, **harmless}, shape, retries=0)
                if isinstance(other, Fault) and other.reason == "server":
                    self._outage = reply
                else:
                    reply = reply.of_one_text()
        raise ServerError(reply, self.address)

    def _send_in_turn(self, path: str, body: Body | None, shape: type[Reply]) -> Reply | Fault:
        """While others get through a rate limit, a request that meets it only awaits its turn."""
        while True:
            answered = self._answered
            reply = self._send(path, body, shape, RETRIES)
            if not (isinstance(reply, Fault) and reply.status == 429 and answered < self._answered):
                return reply

    def _send(
        self, path: str, body: Body | None, shape: type[Reply], retries: int
    ) -> Reply | Fault:
        """A fault is returned, so that no error is chained to the client's, which holds the key."""
        options: openai.RequestOptions = {
            "max_retries": retries,
            "headers": {"Authorization": self.address.authorization or openai.Omit()},
        }
        try:
            if body is None:
                sent = self._client.get(path, cast_to=object, options=options)
            else:
                sent = self._client.post(path, body=dict(body), cast_to=object, options=options)
            reply = shape.model_validate(sent)
        except openai.APIStatusError as error:
            return faults.of_status(error.status_code, error.body, path, body or {}, self.address)
        except openai.APITimeoutError:
            return faults.timed_out(self._timeout)
        except openai.APIError as error:
            return faults.unreachable(error.__cause__, self.address)
        except (ValueError, RecursionError):
            return faults.malformed(path)
        self._answered += 1
        return reply


class _Http(openai.DefaultHttpxClient):
    """Tells the client what to repeat: a reply that broke off, but not one that took too long."""

    def send(self, request: Any, **options: Any) -> Any:
        try:
            response = super().send(request, **options)
        except Exception as error:
            # By name, since the client's releases differ in their HTTP library.
            if type(error).__name__ == "ReadTimeout":
                raise openai.APITimeoutError(request) from None
            raise
        with suppress(ValueError):
            if response.is_success and Ending.model_validate_json(response.read()).is_broken_off:
                response.status_code = faults.BROKEN_OFF
        return response


class _Stranger(openai.OpenAI):
    """A client for any other address. It sends none of the headers that OPENAI_* variables fill."""

    @property
    def default_headers(self) -> dict[str, str | openai.Omit]:
        return {
            "Accept": "application/json",
            "Content-Type": "application/json",
            "User-Agent": "template-lens",
        }


def _open_client(address: Address, timeout: float) -> openai.OpenAI:
    # With trust_env off there is no proxy, but a private certificate authority must still work.
    has_own_roots = os.environ.get("SSL_CERT_FILE") or os.environ.get("SSL_CERT_DIR")
    return (openai.OpenAI if address.is_openai else _Stranger)(
        base_url=address.base,
        api_key="none",
        default_query=address.query,
        timeout=openai.Timeout(timeout, connect=min(timeout, _CONNECT_TIMEOUT)),
        http_client=_Http(
            follow_redirects=False,
            trust_env=False,
            verify=ssl.create_default_context() if has_own_roots else True,
        ),
    )


def _setting(variable: str, default: Number, most: Number, wanted: str) -> Number:
    text = os.environ.get(variable, "").strip()
    with suppress(ValueError):
        if 0 < (value := type(default)(text or default)) <= most:
            return value
    raise TemplateLensError(f"{variable} is {text!r}. Set it to {wanted}.")
