"""Draw the README's pictures of the pages: python -m benchmarks.pictures --gap RUN"""

import argparse
import tempfile
from pathlib import Path

from PIL import Image
from playwright.sync_api import sync_playwright

import template_lens as tl
from template_lens.views.runs import summary
from tests.views.browser import launch

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
MARBLES = tl.Problem(
    "Hana has 48 marbles and wins 37 more. How many marbles does Hana have now? Show the sum in "
    "one sentence.",
    solution="85",
)
PENS = tl.Problem(
    "Omar buys 6 boxes of 14 pens and gives away 19 pens. How many pens are left?",
    answer="Omar buys 6 * 14 = 84 pens.\nOmar has 84 - 19 = 65 pens left.",
    solution="65",
)
DRINK = tl.Problem("When Mary and John went to the store, John gave a drink to", "Mary")
WIDTH = 1040


def result_of(analysis, problem, folder, model=MODEL):
    path = folder / f"{analysis.__name__}.json"
    if not path.exists():
        analysis(tl.load_model(model), problem).save(path)
    return tl.load_result(path)


def save(page, parts, path):
    """The page from its top down to the lowest of these parts."""
    boxes = [page.locator(part).first.bounding_box() for part in parts]
    bottom = max(box["y"] + box["height"] for box in boxes)
    page.screenshot(path=path, clip={"x": 0, "y": 0, "width": WIDTH, "height": bottom + 8})
    # With a palette, the file is half the size.
    Image.open(path).convert("RGB").quantize().save(path, optimize=True)


def draw(browser, results, gap, images):
    page = browser.new_page(viewport={"width": WIDTH, "height": 1500}, device_scale_factor=1.5)

    page.set_content(result_of(tl.classify, MARBLES, results).to_html())
    page.keyboard.press("n")
    page.keyboard.press("Escape")
    save(page, [".tl-below details", ".tl-guide"], images / "classify.png")

    page.goto("about:blank")
    page.set_content(result_of(tl.trace, PENS, results).to_html())
    page.locator(".tl-word.tl-computed").last.click()
    save(page, [".tl-inspector"], images / "trace.png")

    page.set_content(result_of(tl.locate, DRINK, results, "openai-community/gpt2").to_html())
    save(page, [".tl-path"], images / "locate.png")

    if gap:
        page.set_content(summary.html(tl.load_run(gap).summary, ()))
        save(page, [".tl-gap"], images / "gap.png")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--folder", type=Path, default=Path("docs/images"))
    parser.add_argument("--gap", type=Path, help="a run's folder, of originals and their variants")
    parser.add_argument("--results", type=Path, help="keep the results here, and reuse them")
    arguments = parser.parse_args()
    arguments.folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as scratch, sync_playwright() as playwright:
        results = arguments.results or Path(scratch)
        results.mkdir(parents=True, exist_ok=True)
        draw(launch(playwright), results, arguments.gap, arguments.folder)


if __name__ == "__main__":
    main()
