"""Running work that may hang, as SymPy's does, in a process with limits on time and memory.

The process starts at the first call, and serves all threads. It is a plain subprocess, since
multiprocessing refuses to start from a Dask worker, and would run an unguarded script again.
"""

import atexit
import faulthandler
import os
import pickle
import signal
import subprocess
import sys
import threading
from contextlib import suppress
from pkgutil import resolve_name
from typing import Any

from template_lens.errors import TemplateLensError

# Processor time, so that a busy machine changes no result.
SECONDS = 3.0
MEGABYTES = 400

# By the id of the process that started it, since a fork must not share its parent's.
_workers: dict[int, subprocess.Popen[bytes]] = {}
_locks: dict[int, threading.Lock] = {}


class Unfinished(Exception):
    """The work ran out of time or memory, or failed. The message says which."""


def bounded(function: str, *arguments: object, seconds: float = SECONDS) -> Any:
    """What `function(*arguments)` returns. Both must pickle.

    The function is named, as "package.module:function", so that only the worker imports SymPy.

    Raises:
        Unfinished: If it raises anything, or passes a limit.
    """
    owner = os.getpid()
    with _locks.setdefault(owner, threading.Lock()):
        if owner not in _workers or _workers[owner].poll() is not None:
            _stop()
            _workers[owner] = _start()
        worker, outcome = _workers[owner], None
        assert worker.stdin and worker.stdout
        try:
            worker.stdin.write(pickle.dumps((function, arguments, seconds)))
            worker.stdin.flush()
            outcome, value = pickle.load(worker.stdout)
        except (EOFError, BrokenPipeError, pickle.UnpicklingError):
            raise Unfinished(f"it took over {seconds:g} s") from None
        finally:
            if outcome is None:
                _stop()
    if outcome == "missing":
        raise TemplateLensError(f"Maths cannot be read: {value}. Install template-lens again.")
    if outcome == "failed":
        raise Unfinished(value)
    return value


def _start() -> subprocess.Popen[bytes]:
    settings = {
        "PYTHONPATH": os.pathsep.join(filter(None, sys.path)),
        # SymPy's sets of symbols must come in one order, for a seed to give one result.
        "PYTHONHASHSEED": "0",
        "OPENBLAS_NUM_THREADS": "1",
    }
    return subprocess.Popen(
        [sys.executable, "-P", "-m", __name__],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        env=os.environ | settings,
        start_new_session=True,
    )


@atexit.register
def _stop() -> None:
    if worker := _workers.pop(os.getpid(), None):
        worker.kill()
        with suppress(OSError), worker:
            pass


def _serve() -> None:
    replies, sys.stdout = sys.stdout.buffer, sys.stderr
    if sys.platform == "linux":
        import resource

        with suppress(ValueError):  # A lower limit is set already.
            resource.setrlimit(resource.RLIMIT_DATA, (MEGABYTES << 20, MEGABYTES << 20))
    while sys.stdin.buffer.peek(1):  # type: ignore[union-attr]
        replies.write(_reply(*pickle.load(sys.stdin.buffer)))
        replies.flush()


def _reply(name: str, arguments: tuple[object, ...], seconds: float) -> bytes:
    try:
        function = resolve_name(name)
    except Exception as error:
        return pickle.dumps(("missing", f"{type(error).__name__}: {error}"))
    _end_after(seconds)
    try:
        return pickle.dumps(("done", function(*arguments)))
    except MemoryError:
        return pickle.dumps(("failed", f"it took over {MEGABYTES} MB"))
    except Exception as error:
        return pickle.dumps(("failed", f"{type(error).__name__}: {error}"))
    finally:
        _end_after(0)


def _end_after(seconds: float) -> None:
    """Neither way needs the interpreter, which a huge power would hold. 0 calls it off."""
    if hasattr(signal, "setitimer"):
        signal.signal(signal.SIGPROF, signal.SIG_DFL)
        signal.setitimer(signal.ITIMER_PROF, seconds)
    elif seconds:
        faulthandler.dump_traceback_later(seconds, exit=True)
    else:
        faulthandler.cancel_dump_traceback_later()


if __name__ == "__main__":
    _serve()
