"""`load_run`, and the object that it and `run` return."""

import os
from collections.abc import Iterator, Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, overload

from template_lens import progress
from template_lens.printable import counted
from template_lens.results.kinds import Result
from template_lens.results.summary import Summary
from template_lens.runs.reporting.summary import summarise
from template_lens.runs.storing.folder import RunFolder, open_run
from template_lens.views import frames
from template_lens.views.common.terminal import open_console, print_view
from template_lens.views.runs import summary as views

if TYPE_CHECKING:
    import pandas


def load_run(path: str | os.PathLike[str]) -> "Run":
    """Open a run folder, finished or not, of this version or an earlier one. Nothing is written.

    Args:
        path: The folder that `run` wrote.

    Returns:
        The run, with its `results` and its `summary`.
    """
    return Run(open_run(path))


class Run:
    """A run folder: its results, its summary and its words as a table."""

    def __init__(self, folder: RunFolder, summary: Summary | None = None) -> None:
        # A notebook may change its working directory while it holds the run.
        self._folder = open_run(folder.path.absolute())
        self._summary = summary
        # The notebook's cell in which the summary was last drawn, and the handle of that output.
        self._drawn: tuple[int, Any] | None = None

    @property
    def path(self) -> Path:
        """The run's folder."""
        return self._folder.path

    @cached_property
    def results(self) -> Sequence[Result]:
        """The finished problems' results, in the data's order. Each is read when it is needed."""
        return _Results(self._folder)

    @cached_property
    def summary(self) -> "RunSummary":
        """The measures with their intervals, as in `summary.json`."""
        return RunSummary(**dict(self._summary or summarise(self._folder)[0]))

    def to_frame(self) -> "pandas.DataFrame":
        """The whole run as a pandas table. It needs the extra `frames`.

        Returns:
            The rows of every result's `to_frame`, after the columns of their problem.
        """
        rows = (
            {
                "problem": entry.name,
                "id": entry.id,
                "epoch": entry.epoch,
                "solved": result.solved,
                **row,
            }
            for entry, result in self._folder.finished()
            for row in frames.rows_of(result)
        )
        return frames.frame(rows, first=("problem", "id", "epoch", "solved"))

    def show(self) -> None:
        """Draw the summary in the terminal, or in the notebook."""
        if progress.in_notebook():
            from IPython.display import display

            self._withdraw()
            self._drawn = _cell_number(), display(self.summary, display_id=True)
        else:
            print_view(open_console(), views.terminal(self.summary))

    def _repr_html_(self) -> str:
        self._withdraw()
        return self.summary._repr_html_()

    def _withdraw(self) -> None:
        """`run` draws the summary, and so would a cell that ends on its value. Once is enough."""
        if self._drawn is not None and self._drawn[0] == _cell_number():
            self._drawn[1].update({"text/html": ""}, raw=True)

    def __repr__(self) -> str:
        made = self._folder.manifest
        problems = counted(made.data.problems, "problem")
        return f"<Run of {made.analysis} on {problems}, in {str(self.path)!r}>"


def _cell_number() -> int:
    from IPython import get_ipython

    return int(get_ipython().execution_count)


class RunSummary(Summary):
    """A run's summary. Its attributes are the keys of `summary.json`."""

    def to_dict(self) -> dict[str, Any]:
        """The summary as plain data.

        Returns:
            What `summary.json` holds.
        """
        return self.model_dump(mode="json")

    def _repr_html_(self) -> str:
        return views.fragment(self)


class _Results(Sequence[Result]):
    def __init__(self, folder: RunFolder) -> None:
        self._folder = folder

    def __iter__(self) -> Iterator[Result]:
        return (result for _, result in self._folder.finished())

    def __len__(self) -> int:
        return len(self._names)

    @overload
    def __getitem__(self, at: int) -> Result: ...
    @overload
    def __getitem__(self, at: slice) -> list[Result]: ...
    def __getitem__(self, at: int | slice) -> Result | list[Result]:
        if isinstance(at, slice):
            return [self._folder.result(name) for name in self._names[at]]
        return self._folder.result(self._names[at])

    @cached_property
    def _names(self) -> list[str]:
        return [entry.name for entry, _ in self._folder.finished()]

    def __repr__(self) -> str:
        return f"<{counted(len(self), 'result')} in {str(self._folder.path)!r}>"
