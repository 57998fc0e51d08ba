"""Some of the paper's claims alone, for models on which all of `reproduce` would take too long."""

import argparse
from pathlib import Path

import template_lens as tl
from template_lens.paper.claims import CLAIMS
from template_lens.paper.experiments import steps
from template_lens.paper.folder import Folder
from template_lens.paper.records import Estimate, Plan
from template_lens.paper.reproduce import run_model
from template_lens.views.common.figures import save_figure


def described(estimate: Estimate) -> str:
    bounds = " ({:.3f} to {:.3f})".format(*estimate.interval) if estimate.interval else ""
    return f"{estimate.value:.3f}{bounds}"


def main() -> None:
    claims = {claim.id: claim for claim in CLAIMS}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("claims", nargs="+", choices=claims)
    parser.add_argument("--model", action="append", required=True, help="may be repeated")
    parser.add_argument("--variants", type=int, default=100)
    parser.add_argument("--output", type=Path, required=True, help="a folder, which resumes")
    arguments = parser.parse_args()
    defaults = dict.fromkeys(("dtype", "revision", "chat", "system"))
    plan = Plan(quick=False, variants=arguments.variants, seed=0, **defaults)
    folder, failures = Folder(arguments.output, plan), []
    for claim in map(claims.get, arguments.claims):
        needed = [step for step in steps(plan) if set(step.names) & set(claim.needs)]
        for name in arguments.model:
            run_model(name, needed, folder, tl.load_model, failures)
        models = folder.results(arguments.model)
        finding = claim.finding(models)
        print(f"{claim.statement} {finding.verdict.capitalize()}. {finding.evidence}")
        for row in finding.rows:
            values = (f"{name} {described(own)}" for name, own in row.estimates.items())
            print(f"  {row.model}: {'; '.join(values)}. {row.remark}")
        for name, figure in claim.drawn(finding, models):
            save_figure(figure, folder.subfolder("figures") / f"{name}.png")
    raise SystemExit(bool(failures))


if __name__ == "__main__":
    main()
