"""Time and size of a long answer's page and of a large run's report: python -m benchmarks.pages

The results are made up, so no model is needed. A response is the time from an event until the
browser has drawn the next frame, as the median of several. With --answers, the page is instead that
of the longest real answer in a file, as `vary` labels it.
"""

import argparse
import json
import random
import statistics
import tempfile
import time
from pathlib import Path

from playwright.sync_api import sync_playwright

import template_lens as tl
from template_lens.results.summary import ProblemRow, Summary
from template_lens.views.runs import summary as report
from template_lens.views.runs.problem_table import RunProblem
from tests.views.browser import launch
from tests.views.made_up import long_answer

SIZES = (1_250, 2_500, 5_000)
REPEATS = 9
WORDS_IN_A_STEP = 15

# Each action is a statement of the page's own script, in which `n` counts the repeats.
KEY = "document.body.dispatchEvent(new KeyboardEvent('keydown', {key: '%s', bubbles: true}))"
PAGE_ACTIONS = {
    "point at a word": "document.querySelectorAll('.tl-word.tl-content')[n + 3]"
    ".dispatchEvent(new MouseEvent('mousemove', {bubbles: true}))",
    "next variant": KEY % "]",
    "next miss": KEY % "n",
}
REAL_ACTIONS = {
    "fold or unfold the thinking": "document.querySelector('.tl-thinking summary').click()",
    "next variant": KEY % "]",
    "next doubt": KEY % "d",
}
SET = "const e = document.querySelector('%s'); e.%s; e.dispatchEvent(new Event('%s'))"
REPORT_ACTIONS = {
    "search": SET % ("input", "value = n % 2 ? '' : 'has 1' + n", "input"),
    "filter": SET % ("select", "selectedIndex = (n + 1) % 2", "change"),
    "sort by a number": "document.querySelectorAll('th button')[5].click()",
    "sort by question": "document.querySelectorAll('th button')[2].click()",
}
# It acts at the start of a frame. A task that is posted then runs once that frame is drawn.
RESPONSE = """n => new Promise((resolve) => requestAnimationFrame(() => {
    const start = performance.now();
    %s;
    const channel = new MessageChannel();
    channel.port1.onmessage = () => resolve(performance.now() - start);
    channel.port2.postMessage(null);
}))"""
DRAWN = """() => new Promise((resolve) =>
    requestAnimationFrame(() => setTimeout(() => resolve(performance.now()))))"""


def page_of(words):
    return long_answer(round(words / WORDS_IN_A_STEP), thinking=False).to_html


def page_of_the_longest(path):
    rows = [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]
    row = max(rows, key=lambda row: len(row["response"]))
    return tl.vary(tl.Problem(row["question"], answer=row["response"]))


def report_of(count):
    draw = random.Random(0)
    problems = []
    for line in range(1, count + 1):
        question = f"Hana has {draw.randrange(1000)} marbles. " + "She wins some more today. " * 9
        solved = draw.random() < 0.7
        counts = ("followed", "ignored", "stale", "wrong", "reworded", "in_doubt", "copied_right")
        row = ProblemRow(f"p{line}", f"id-{line}", line, question[:200])._replace(
            **{name: draw.randrange(10) for name in counts},
            **{"words": 80, "template_share": draw.random(), "content_words": 20},
            **{"copied_fills": 70, "computed_right": 9, "computed_fills": 21},
            **{"final": "37", "solution": "37", "right": solved, "solved": solved},
        )
        miss = "25 + 32: wanted 57, wrote 67"
        problems.append(RunProblem(row, question, f"pages/{row.name}.html", miss))
    summary = Summary(
        **{"analysis": "classify", "model": None, "data": "made-up", "reference": None},
        **{"problems": count, "finished": count, "excluded": {}, "cut_off": 0, "not_graded": {}},
        **{"measures": {}, "by_length": (), "templates": None, "chains": None},
    )
    return lambda: report.html(summary, problems)


def measure(browser, write, actions, path):
    write()
    started = time.perf_counter()
    path.write_text(write(), encoding="utf-8")
    found = {"write, ms": 1000 * (time.perf_counter() - started)}
    found["size, kB"] = path.stat().st_size / 1000
    page = browser.new_page(viewport={"width": 1280, "height": 800})
    openings = []
    for _ in range(3):
        page.goto("about:blank")
        page.goto(path.as_uri())
        openings.append(page.evaluate(DRAWN))
    found["open, ms"] = statistics.median(openings)
    for name, action in actions.items():
        times = [page.evaluate(RESPONSE % action, n) for n in range(REPEATS + 1)]
        found[f"{name}, ms"] = statistics.median(times)
    page.close()
    return found


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sizes", type=int, nargs="+", default=SIZES)
    parser.add_argument("--answers", type=Path, help="JSON lines with a question and a response")
    arguments = parser.parse_args()
    sizes = arguments.sizes
    kinds = (("Words", page_of, PAGE_ACTIONS), ("Problems", report_of, REPORT_ACTIONS))
    if arguments.answers:
        longest = page_of_the_longest(arguments.answers)
        sizes, kinds = [len(longest.words)], [("Words", lambda _: longest.to_html, REAL_ACTIONS)]
    with sync_playwright() as playwright, tempfile.TemporaryDirectory() as folder:
        browser, path = launch(playwright), Path(folder) / "page.html"
        print(f"Chromium {browser.version}")
        for noun, make, actions in kinds:
            columns = [measure(browser, make(size), actions, path) for size in sizes]
            print(f"\n| {noun} | {' | '.join(f'{size:,}' for size in sizes)} |")
            print("|---" * (len(sizes) + 1) + "|")
            for name in columns[0]:
                print(f"| {name} | {' | '.join(f'{each[name]:,.0f}' for each in columns)} |")


if __name__ == "__main__":
    main()
