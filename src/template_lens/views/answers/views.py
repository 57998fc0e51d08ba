"""The views of an answer that was not analysed."""

from typing import NoReturn

from rich.console import Group

from template_lens.errors import TemplateLensError
from template_lens.results.kinds import Answers
from template_lens.results.thinking import reply_start
from template_lens.views.common import captions, finding, page
from template_lens.views.common.terminal import Prose, heading, text
from template_lens.views.frames import rows_of


def terminal(result: Answers, colour: bool) -> Group:
    return Group(
        *(Prose(text(grade, "bold"), "\n") for grade in finding.grade(result)),
        Prose(text("Question", "bold")),
        Prose(result.prompt),
        heading("Answer", captions.author(result)),
        Prose(result.answer),
        *(Prose(f"Note: {remark}") for remark in captions.remarks(result)),
    )


def html(result: Answers, standalone: bool) -> str:
    reply_at = reply_start(result)
    return page.render(
        "answers.html",
        title=result.prompt,
        standalone=standalone,
        result=result,
        captions=captions,
        grade=list(finding.grade(result)),
        thinking=result.answer[:reply_at],
        reply=result.answer[reply_at:],
    )


def rows(result: Answers) -> list[dict[str, object]]:
    return list(rows_of(result))


def figure(result: Answers) -> NoReturn:
    raise TemplateLensError(
        "This answer was not analysed, so it has no figure. Write .json, .html or .csv."
    )
