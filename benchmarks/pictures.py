"""Draw the docs' pictures of the terminal and of the pages: python -m benchmarks.pictures"""

import argparse
import io
import tempfile
from pathlib import Path

from PIL import Image
from playwright.sync_api import sync_playwright
from rich.console import Console
from rich.text import Text

import template_lens as tl
from template_lens.runs.reporting.compare import compare_runs
from template_lens.runs.reporting.comparison_site import save_comparison
from template_lens.runs.storing.folder import open_run
from template_lens.views.classification import views as classification
from tests.views.browser import launch

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
OTHER_MODEL = "distilbert/distilgpt2"
# What `make demo` runs.
DEMO = tl.Problem(
    "Hana has 14 marbles and wins 23 more. How many marbles does Hana have now? Show the sum in "
    "one sentence.",
    solution="37",
)
BALES = tl.Problem(
    "There were 28 bales in the barn. Tim stacked more bales today. There are now 54 bales in the "
    "barn. How many bales did Tim store?",
    answer="Tim stored 54 - 28 = 26 bales.",
    solution="26",
)
OTHERS = [
    tl.Problem(prompt, answer=answer, solution=solution)
    for prompt, answer, solution in (
        (
            "Hana has 14 marbles and wins 23 more. How many marbles does Hana have now?",
            "Hana has 14 + 23 = 37 marbles. The answer is 37.",
            "37",
        ),
        (
            "A box holds 6 pens. Omar buys 7 boxes and gives away 15 pens. How many are left?",
            "Omar buys 6 * 7 = 42 pens, and has 42 - 15 = 27 pens left.",
            "27",
        ),
        (
            "Priya shares 48 stickers equally among 4 friends. How many does each friend get?",
            "Each friend gets 48 / 4 = 12 stickers.",
            "12",
        ),
    )
]
WINDOW = """<!doctype html><meta charset="utf-8">
<pre style="display: inline-block; margin: 0; padding: 18px 22px; border-radius: 10px;
border: 1px solid #d0d5dd; color: {foreground}; background: {background};
font: 14px/1.45 'DejaVu Sans Mono', monospace">{code}</pre>"""
WIDTH = 1180


def make_results(folder):
    model = tl.load_model(MODEL)
    tl.classify(model, DEMO).save(folder / "demo.json")
    tl.trace(model, BALES).save(folder / "trace.json")
    tl.run(model, [BALES, *OTHERS], output=folder / "a")
    tl.run(tl.load_model(OTHER_MODEL), output=folder / "b", reference=folder / "a")


def terminal_picture(browser, result, path):
    console = Console(file=io.StringIO(), record=True, force_terminal=True, width=100)
    console.print(Text("$ make demo\n", "dim"))
    console.print(classification.terminal(result, colour=True))
    page = browser.new_page(device_scale_factor=1.5)
    page.set_content(console.export_html(inline_styles=True, code_format=WINDOW))
    page.locator("pre").screenshot(path=path, omit_background=True)


def page_picture(page, parts, path):
    """The page from its top down to the lowest of these parts."""
    boxes = [page.locator(part).first.bounding_box() for part in parts]
    bottom = max(box["y"] + box["height"] for box in boxes)
    page.screenshot(path=path, clip={"x": 0, "y": 0, "width": WIDTH, "height": bottom + 8})
    # With a palette, the file is half the size.
    Image.open(path).convert("RGB").quantize().save(path, optimize=True)


def draw(browser, results, images):
    terminal_picture(browser, tl.load_result(results / "demo.json"), images / "classify.png")
    page = browser.new_page(viewport={"width": WIDTH, "height": 1500}, device_scale_factor=1.25)

    page.set_content(tl.load_result(results / "trace.json").to_html())
    page.locator(".tl-word.tl-role-computed").first.click()
    page.keyboard.press("]")
    page_picture(page, [".tl-levels", ".tl-inspector"], images / "trace.png")

    page.goto((results / "a" / "report.html").as_uri())
    page_picture(page, [".tl-problems"], images / "report.png")

    runs = [open_run(results / name) for name in "ab"]
    save_comparison(compare_runs(runs), runs, results / "comparison.html")
    page.goto((results / "comparison.html").as_uri())
    page.get_by_role("link", name="Hana has").click()
    page.locator(".tl-word.tl-role-computed").first.click()
    page.keyboard.press("]")
    page_picture(page, [".tl-below .tl-card"], images / "together.png")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--folder", type=Path, default=Path("docs/images"))
    parser.add_argument("--results", type=Path, help="keep the results here, and reuse them")
    arguments = parser.parse_args()
    arguments.folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as scratch:
        results = (arguments.results or Path(scratch)).resolve()
        results.mkdir(parents=True, exist_ok=True)
        if not (results / "b" / "report.html").exists():
            make_results(results)
        with sync_playwright() as playwright:
            draw(launch(playwright), results, arguments.folder)


if __name__ == "__main__":
    main()
