"""Asking math-verify whether two expressions are equal, in a process that can be ended.

math-verify can hang, and its own time limit works only in a main thread. So checker.py runs it.
That process starts at the first question, and serves all threads.
"""

import atexit
import json
import os
import subprocess
import sys
import threading
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

from template_lens.errors import TemplateLensError

# The processor time for one question, so that a busy machine changes no grade.
SECONDS = 3.0

_Process = subprocess.Popen[str]
# By the id of the process that started it, since a fork must not share its parent's.
_checkers: dict[int, _Process] = {}
_locks: dict[int, threading.Lock] = {}


@lru_cache(maxsize=1024)
def are_equal(expression: str, solution: str) -> bool:
    """False also where either cannot be read, or where time runs out."""
    owner = os.getpid()
    with _locks.setdefault(owner, threading.Lock()):
        if owner not in _checkers or _checkers[owner].poll() is not None:
            _stop()
            _start()
        checker, reply = _checkers[owner], ""
        assert checker.stdin and checker.stdout
        try:
            print(json.dumps([expression, solution, SECONDS]), file=checker.stdin, flush=True)
            reply = checker.stdout.readline().strip()
        finally:
            if not reply:
                _stop()
        return reply == "true"


def _start() -> None:
    # multiprocessing would refuse a daemon, which a worker is, and would import the user's script.
    checker = _checkers[os.getpid()] = subprocess.Popen(
        [sys.executable, "-P", str(Path(__file__).with_name("checker.py"))],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        env=os.environ | {"PYTHONPATH": os.pathsep.join(filter(None, sys.path))},
        text=True,
        start_new_session=True,
    )
    assert checker.stdout
    status = ""
    try:
        status = checker.stdout.readline().strip() or "it gave no reply"
    finally:
        if status != "ready":
            _stop()
    if status != "ready":
        raise TemplateLensError(
            f"Grading an expression needs math-verify, which did not start: {status}. "
            "Install it with `pip install math-verify`."
        )


@atexit.register
def _stop() -> None:
    if checker := _checkers.pop(os.getpid(), None):
        checker.kill()
        with suppress(OSError), checker:
            pass
