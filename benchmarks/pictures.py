"""Draw the README's pictures from real results: python -m benchmarks.pictures"""

import argparse
import io
import re
from pathlib import Path

from playwright.sync_api import sync_playwright
from rich.console import Console
from rich.text import Text

import template_lens as tl
from template_lens.text.examples import example
from template_lens.views.classification import views as classification
from tests.views.browser import launch

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
EXAMPLE = "marbles"
BALES = tl.Problem(
    "There were 28 bales in the barn. Tim stacked more bales today. There are now 54 bales in the "
    "barn. How many bales did Tim store?",
    answer="At first there were 28 bales, and now there are 54 bales. "
    "The difference is 54 - 28 = 26. So Tim stored 26 bales.",
)
WINDOW = """<!doctype html><meta charset="utf-8">
<pre style="display: inline-block; margin: 0; padding: 18px 22px; border-radius: 10px;
border: 1px solid #d0d5dd; color: {foreground}; background: {background};
font: 14px/1.45 'DejaVu Sans Mono', monospace">{code}</pre>"""


def terminal_picture(browser, result, path):
    console = Console(file=io.StringIO(), record=True, force_terminal=True, width=100)
    console.print(Text(f"$ template-lens classify --example {EXAMPLE} --model {MODEL}\n", "dim"))
    console.print(classification.terminal(result, colour=True))
    page = browser.new_page(device_scale_factor=1.5)
    page.set_content(console.export_html(inline_styles=True, code_format=WINDOW))
    page.locator("pre").screenshot(path=path, omit_background=True)


def page_picture(browser, result, path):
    page = browser.new_page(viewport={"width": 1180, "height": 1400}, device_scale_factor=1.25)
    page.set_content(result.to_html())
    page.locator(".tl-word", has_text=re.compile("^26$")).first.hover()
    cards = [page.locator(".tl-card:has(.tl-accuracy)"), page.locator(".tl-side")]
    bottom = max(box["y"] + box["height"] for box in (card.bounding_box() for card in cards))
    page.screenshot(path=path, clip={"x": 0, "y": 0, "width": 1180, "height": bottom + 12})


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--folder", type=Path, default=Path("docs/images"))
    parser.add_argument(
        "--results", nargs=2, metavar=("CLASSIFICATION", "TRACE"), help="draw saved results"
    )
    arguments = parser.parse_args()
    if arguments.results:
        labelled, traced = map(tl.load_result, arguments.results)
    else:
        model = tl.load_model(MODEL)
        labelled, traced = tl.classify(model, example(EXAMPLE)), tl.trace(model, BALES)
    arguments.folder.mkdir(parents=True, exist_ok=True)
    with sync_playwright() as playwright:
        browser = launch(playwright)
        terminal_picture(browser, labelled, arguments.folder / "classify.png")
        page_picture(browser, traced, arguments.folder / "trace.png")


if __name__ == "__main__":
    main()
