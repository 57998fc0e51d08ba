"""`transformers serve` in a process of its own, on a port of 127.0.0.1 that it is given freely."""

import os
import re
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

_SECONDS_TO_START = 240


@contextmanager
def transformers_serve(model):
    """Gives the address. The model must be downloaded already."""
    command = [sys.executable, "-m", "transformers.cli.transformers", "serve", model]
    command += ["--host", "127.0.0.1", "--port", "0", "--device", "cpu", "--dtype", "float32"]
    offline = os.environ | {"HF_HUB_OFFLINE": "1", "HF_HUB_DISABLE_UPDATE_CHECK": "1"}
    with (
        tempfile.NamedTemporaryFile() as log,
        subprocess.Popen(command, stdout=log, stderr=log, env=offline) as server,
    ):
        try:
            yield _await_address(server, Path(log.name))
        finally:
            server.terminate()


def _await_address(server, log):
    deadline = time.monotonic() + _SECONDS_TO_START
    while server.poll() is None and time.monotonic() < deadline:
        if found := re.search(r"running on (http://127\.0\.0\.1:[1-9]\d*) ", log.read_text()):
            return f"{found[1]}/v1"
        time.sleep(0.2)
    raise RuntimeError(f"transformers serve did not start:\n{log.read_text()}")
