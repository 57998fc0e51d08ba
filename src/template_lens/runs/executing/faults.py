"""From an error to what a run records of it."""

import re
import traceback

from template_lens.errors import TemplateLensError
from template_lens.runs.executing.job import RunStoppedError
from template_lens.runs.storing.records import Fault

# This remedy is for a single problem: `run` has no such flag.
_SLOT_FLAG = re.compile(r"Name [^.]* with --slot\b[^.]*\.")


def stops_the_run(error: Exception) -> bool:
    """A server's fault would strike every problem alike, so it is blamed on none."""
    return isinstance(error, TemplateLensError) and error.reason == "server"


def fault_of(error: Exception) -> Fault:
    """Why a problem has no result. An error that stops the run is raised instead."""
    if stops_the_run(error):
        raise RunStoppedError(str(error), "server") from None
    if isinstance(error, TemplateLensError):
        message = _SLOT_FLAG.sub('Name what to vary in a "slots" column.', str(error))
        return Fault(reason=error.reason, message=message, retry=error.reason == "out of memory")
    summary = traceback.format_exception_only(error)[0].strip()
    place = traceback.extract_tb(error.__traceback__)[-1]
    return Fault(
        reason="internal error",
        message=f"{summary} (in {place.name}, line {place.lineno}). Please report this.",
        retry=True,
    )
