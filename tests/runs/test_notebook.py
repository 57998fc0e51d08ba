"""The example notebook, in a real kernel."""

import os
import shutil
from pathlib import Path

import pytest

import template_lens

nbclient = pytest.importorskip("nbclient")
nbformat = pytest.importorskip("nbformat")

EXAMPLES = Path(__file__).parents[2] / "examples"


def shown(cell, kind="text/html"):
    return [output.data[kind] for output in cell.outputs if kind in output.get("data", {})]


def test_the_example_goes_from_a_log_to_a_plot(tmp_path):
    shutil.copy(EXAMPLES / "log.jsonl", tmp_path)
    notebook = nbformat.read(EXAMPLES / "log_to_plot.ipynb", as_version=4)
    notebook.cells.append(nbformat.v4.new_code_cell("tl.load_run('runs/log')"))
    again = "tl.run(None, 'log.jsonl', output='runs/log', analysis='vary')"
    notebook.cells.append(nbformat.v4.new_code_cell(again))
    updates = []

    class Client(nbclient.NotebookClient):
        def process_message(self, message, *arguments):
            updates.append(message["content"].get("text", ""))
            return super().process_message(message, *arguments)

    client = Client(notebook, timeout=600, resources={"metadata": {"path": tmp_path}})
    client.create_kernel_manager().ip = "127.0.0.1"
    environment = os.environ | {"PYTHONPATH": str(Path(template_lens.__file__).parents[1])}
    environment.pop("MPLBACKEND", None)
    client.execute(env=environment)

    run, result, frame, plot, *added = (c for c in notebook.cells if c.cell_type == "code")
    assert any("Problems:" in text and "%|" in text for text in updates)
    for cell in (run, *added):
        assert sum("Template share" in markup for markup in shown(cell)) == 1
    assert "Omar" in shown(result)[0]
    assert "computed" in shown(frame)[0]
    assert len(shown(plot, "image/png")) == 1
