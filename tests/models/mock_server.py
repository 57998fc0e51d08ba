"""An OpenAI-compatible server on 127.0.0.1, whose replies and faults the test decides."""

import json
import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any, NamedTuple

from tests.analysis import habits

# Spares a test the client's waits between tries.
AT_ONCE = (("Retry-After-Ms", "1"),)


class Request(NamedTuple):
    path: str
    headers: Any
    body: Any


class Reply(NamedTuple):
    # JSON, unless it is bytes.
    body: Any
    status: int = 200
    headers: tuple = AT_ONCE


def chat_reply(content, finish_reason="stop", **fields):
    choice = {"message": {"content": content, **fields}, "finish_reason": finish_reason}
    return Reply({"choices": [choice], "usage": {"total_tokens": 10}})


def refusal(status, message="No.", headers=AT_ONCE, **fields):
    return Reply({"error": {"message": message, **fields}}, status, headers)


def solving(request, habit=habits.uses_steps):
    """A server with one model, which has this habit."""
    if request.body is None:
        return Reply({"data": [{"id": "beads"}]})
    if "messages" in request.body:
        return chat_reply(_rest(habit, request.body["messages"][-1]["content"]))
    text = _rest(habit, request.body["prompt"])
    return Reply({"choices": [{"text": text, "finish_reason": "stop"}]})


def _rest(habit, text):
    return habits.rest_of_answer(habit, text) if "finds" in str(text) else "No idea."


class _Server(ThreadingHTTPServer):
    request_queue_size = 64


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        content = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        request = Request(self.path, self.headers, json.loads(content) if content else None)
        self.server.requests.append(request)
        body, status, headers = self.server.respond(request)
        content = body if isinstance(body, bytes) else json.dumps(body).encode()
        with suppress(OSError):  # the client has given up
            self.send_response(status)
            for header in (("Content-Type", "application/json"), *headers):
                self.send_header(*header)
            self.send_header("Content-Length", str(len(content)))
            self.end_headers()
            self.wfile.write(content)

    do_GET = do_POST

    def log_message(self, *_):
        pass


@contextmanager
def serving(respond=solving):
    """Gives a server with `.address`, the `.requests` so far, and a `.respond` to replace."""
    with _Server(("127.0.0.1", 0), _Handler) as server:
        server.respond, server.requests = respond, []
        server.address = f"http://127.0.0.1:{server.server_port}/v1"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()
