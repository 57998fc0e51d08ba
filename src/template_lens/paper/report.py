"""The report: a row for each claim, as a page, as JSON and for the terminal."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

from markupsafe import Markup
from rich.console import Group, RenderableType

from template_lens import progress
from template_lens.paper.claims import CLAIMS
from template_lens.paper.folder import Folder, Models
from template_lens.paper.records import Finding, Plan
from template_lens.paper.verdicts import SHARED_RULE
from template_lens.results.files import write_atomically, write_json
from template_lens.results.records import ModelInfo, Record
from template_lens.theory.experiments import claims as theory_claims
from template_lens.theory.experiments.figures import figure as theory_figure
from template_lens.theory.experiments.outcomes import Outcome
from template_lens.views.common.figures import FIGURE_EXTENSIONS, inline_figure, save_figure
from template_lens.views.common.page import render
from template_lens.views.common.terminal import Prose, table, text

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_VERDICT_STYLES = {"supported": "green", "not supported": "red", "inconclusive": "yellow"}


class Judged(Finding):
    id: str
    source: str
    statement: str
    experiment: str
    rule: str
    # Names of files in figures/, without their extension.
    figures: tuple[str, ...]

    @property
    def columns(self) -> list[str]:
        return list(dict.fromkeys(name for row in self.rows for name in row.estimates))


class Report(Record):
    settings: Plan
    models: Sequence[ModelInfo]
    failures: Sequence[str]
    shared_rule: str = SHARED_RULE
    claims: Sequence[Judged]

    def terminal(self) -> RenderableType:
        rows = [
            (claim.source, claim.statement, text(claim.verdict, _VERDICT_STYLES[claim.verdict]))
            for claim in self.claims
        ]
        failures = (Prose(f"\nFailed: {failure}") for failure in self.failures)
        return Group(table(["source", "claim", "verdict"], rows), *failures)


def write_report(
    folder: Folder, models: Models, outcomes: Sequence[Outcome], failures: Sequence[str]
) -> Report:
    images: dict[str, Markup] = {}

    def keep(figures: Iterable[tuple[str, Figure]], description: str) -> tuple[str, ...]:
        before = len(images)
        for name, figure in figures:
            for extension in FIGURE_EXTENSIONS:
                save_figure(figure, folder.subfolder("figures") / f"{name}{extension}")
            images[name] = inline_figure(figure, f"{description} ({name})")
        return tuple(images)[before:]

    claims = []
    with progress.bar("Drawing the report", len(CLAIMS) + len(outcomes)) as advance:
        for claim in CLAIMS:
            finding = claim.finding(models)
            names = keep(claim.drawn(finding, models), claim.statement)
            claims.append(
                Judged.model_validate(claim._asdict() | dict(finding) | {"figures": names})
            )
            advance(1)
        for outcome in outcomes:
            names = keep([(f"theory-{outcome.kind}", theory_figure(outcome))], "The theory")
            for stated, found in theory_claims.claims_of(outcome):
                fields = stated._asdict() | {"experiment": f"template-lens theory {outcome.kind}"}
                claims.append(Judged.model_validate(fields | found._asdict() | {"figures": names}))
            advance(1)

    infos = [each.steps["last-letter"].model for each in models if "last-letter" in each.steps]
    report = Report(settings=folder.plan, models=infos, failures=failures, claims=claims)
    write_json(folder.path / "claims.json", "claims", report.model_dump(mode="json"))
    page = render("reproduce.html", title="The paper's claims", report=report, images=images)
    write_atomically(folder.path / "report.html", page)
    return report
