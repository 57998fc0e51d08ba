"""Markdown and LaTeX, from text to markup."""

import html
import random
import re

import pytest

from template_lens.text.words import split_words
from template_lens.views.typesetting.formulas import formulas
from template_lens.views.typesetting.prose import as_typed, inline, opening, typeset
from template_lens.views.typesetting.spans import Span

TAGS = {
    *("div", "p", "span", "bdi", "code", "pre", "small", "strong", "em", "h5", "hr", "blockquote"),
    *("ul", "ol", "li", "table", "thead", "tbody", "tr", "th", "td", "math", "mi", "mn", "mo"),
    *("mtext", "mspace", "mrow", "mfrac", "msqrt", "mroot", "msub", "msup", "msubsup", "mover"),
    *("munder", "munderover", "mstyle", "mpadded", "menclose", "mtable", "mtr", "mtd"),
}


def seen(markup):
    return html.unescape(re.sub("<[^>]*>", "", str(markup)))


def by_word(text, varying=()):
    spans = []
    for index, word in enumerate(split_words(text)):
        body = word.lstrip()
        fills = (body, "7") if body in varying else ()
        spans += [Span(word.removesuffix(body)), Span(body, {"data-word": index}, fills)]
    return spans


@pytest.mark.parametrize(
    ("text", "wanted"),
    [
        (r"So \(x = 1\), \[y\] and $$z$$.", ["x = 1", "y", "z"]),
        ("Let $x$ be $2$, or $2x + 1$, or $ a + b $.", ["x", "2", "2x + 1", " a + b "]),
        (r"It costs $\$5$ or $5 \text{ dollars}$.", [r"\$5", r"5 \text{ dollars}"]),
        (r"Thus \boxed{\frac{1}{2}}.", [r"\boxed{\frac{1}{2}}"]),
        (r"\begin{align*}a&=b\end{align*}", [r"\begin{align*}a&=b\end{align*}"]),
        ("It costs $5, so $x$ is 2.", ["x"]),
        ("$2x + xy + y$ or $5,$", ["2x + xy + y", "5,"]),
        ("$5 and $7", []),
        ("$5+$7=$12, or $.50+$.25", []),
        ("5$ and 7$, or 5$+7$=12$", []),
        ("$ 5 and $ 7, or $ 5 + $ 7", []),
        ("She has $20 - $(5 + 3), in US$.", []),
        ("5*3=$<<5*3=15>>15, and 15+1=$<<15+1=16>>16", []),
        (r"\$5 and \$x", []),
        ("苹果$5，香蕉$x", []),
        ("`$x$` and\n```\n$y$\n```", []),
        (r"Cut off at \[ \frac{1", []),
    ],
)
def test_formulas_are_told_from_prices_and_code(text, wanted):
    assert [text[slice(*formula.latex)] for formula in formulas(text)] == wanted


@pytest.mark.parametrize(
    ("latex", "part"),
    [
        (r"\frac12", "<mfrac><mn>1</mn><mn>2</mn></mfrac>"),
        (r"\log_28", "<mn>2</mn></msub><mn>8</mn>"),
        (r"2^10", "<msup><mn>2</mn><mn>10</mn></msup>"),
        (r"\sqrt[3]{x}", "<mroot>"),
        (r"10,\!000 + 1{,}000", "<mn>10,000</mn><mo>+</mo><mn>1,000</mn>"),
        (r"50% + 1", "<mn>1</mn>"),
        (r"x = -3", '<mo form="prefix">−</mo>'),
        (r"\text{\$5 & up}", "$5 &amp; up"),
        (r"\begin{aligned}a &= 1 \\ b &= 2\end{aligned}", '<mtd columnalign="right">'),
        (r"\left\{ \mathbb{R} \right.", "ℝ"),
        (r"a = b", "</math><math><mo"),
    ],
)
def test_latex_is_typeset(latex, part):
    assert part in inline(rf"\({latex}\)")


@pytest.mark.parametrize(
    "latex",
    [
        r"\oops{1}",
        r"\frac{1}",
        r"{1",
        r"1}{",
        r"x^",
        r"\left( 1",
        r"\href{javascript:alert(1)}{x}",
        r"\style{position:fixed}{x}",
        r"\class{tl-missed}{x}",
        r"\phantom{secret}",
        r"\unicode{x202E}",
        r"\newcommand{\a}{\a\a}\a",
        "{" * 1500 + "}" * 1500,
    ],
    ids=lambda latex: latex[:20],
)
def test_latex_that_cannot_be_typeset_shows_as_typed(latex):
    markup = inline(rf"\({latex}\)")
    assert "<math" not in markup and seen(markup) == rf"\({latex}\)"


@pytest.mark.parametrize(
    "text",
    [
        '<img src=x onerror="alert(1)"> &lt; <!-- x -->',
        "[a](javascript:alert(1)) ![b](https://example.org/b.png) <https://example.org>",
        "[a]: https://example.org",
        "2*3*4 = 24, (1+2)*(3+4)*(5), 2**3 + 4**2, 5 *3 and 6* 2, a_1 + b_1, ___",
        "#### 72",
        "54\n- 28",
        "+ 5\n> 3",
        "| a |\n|---|\n| 1 | 2 |",
    ],
)
def test_what_only_looks_like_markdown_stays_as_typed(text):
    markup = typeset(text)
    assert seen(markup) == text and set(re.findall(r"<(\w+)", markup)) == {"div", "p"}


@pytest.mark.parametrize(
    "content", ["</mtext><script>alert(1)</script>", "&#x202e;&lt;b&gt;", '" onclick="x']
)
def test_text_inside_a_formula_stays_text(content):
    markup = inline(rf"\(\text{{{content}}}\)")
    assert "<math" in markup and seen(markup) == content and "<script" not in markup


def test_a_formula_cannot_colour_or_move_anything():
    markup = inline(r"\(\color{white} 1 \hspace{-999em} 2 \hspace{999em} 3\)")
    assert seen(markup) == "123" and not re.search("white|999", markup)


def test_markdown_is_typeset():
    text = "## Plan\n**One** *two* `3`\n- a\n\n7. b\n\n| c |\n|---|\n| \\$4 |\n\n```py\nx = 1\n```"
    markup = typeset(text)
    for part in ("<h5>Plan", "<strong>One", "<em>two", "<code>3", "<li><p>a", ">7.<", "<th>c"):
        assert part in markup
    assert "<td>$4</td>" in markup and "<pre><small>py</small>x = 1</pre>" in markup


def test_each_drawn_word_of_a_formula_keeps_its_element():
    text = r"\(\frac{12}{x} \times 3 \text{ per day}\)"
    words = split_words(text)
    drawn = re.findall(r'data-word="(\d+)"', inline(by_word(text, varying=["12"])))
    assert [words[int(at)].strip() for at in drawn] == [
        "frac",
        "12",
        "x",
        "times",
        "3",
        "per",
        "day",
    ]


def test_a_word_that_varies_is_never_cut_in_two():
    markup = inline(by_word(r"\(\frac12\)", varying=["12"]))
    assert "<math" not in markup and ">12</span>" in markup


def test_a_fill_that_is_latex_is_typeset_too():
    spans = [Span("$x = "), Span("3", {"class": "w"}, ("3", r"\frac{1}{2}", "<b>")), Span("$")]
    fills = html.unescape(re.search('data-fills="(.*?)"', inline(spans))[1])
    assert "<mfrac>" in fills and "<b>" not in fills


def test_an_opening_is_never_cut_inside_a_formula():
    assert opening("Find $x + y + z$ and more of it", 10) == "Find $x + y + z$…"
    assert opening("Find the sum of it", 10) == "Find the …"


def test_no_number_is_lost_and_no_tag_gets_in():
    latex = r"$ $$ \( \) \[ \] { } ^ _ & \\ \frac \sqrt \text{ \left( \right) \over \not \limits"
    other = r"** * ` ``` | |---| # - 1. > <b> [ ] % ' \ x نص \begin{cases} \end{cases} \bar"
    parts = [*latex.split(), *other.split(), " ", " ", "\n", "\n\n"]
    draw = random.Random(0)
    for _ in range(600):
        numbers = [f" {number} " for number in range(9001, 9005)]
        middle = draw.choices(parts, k=8) + numbers
        draw.shuffle(middle)
        text = draw.choice(["{}", r"\({}\)"]).format("".join(middle))
        markup = typeset(by_word(text, varying=["9001"]))
        assert all(number.strip() in seen(markup) for number in numbers), text
        assert set(re.findall(r"<(\w+)", markup)) <= TAGS, text
        assert seen(as_typed(text)) == text
