"""Self-contained HTML. A template in `templates/` extends `base.html`, and all is escaped."""

from functools import cache

import jinja2
from markupsafe import Markup

from template_lens.printable import counted, one_line, printable
from template_lens.views.common.direction import ordered


def render(template: str, *, title: str, standalone: bool = True, **context: object) -> str:
    """A whole page or, with `standalone=False`, a fragment for a notebook."""
    page = _environment().get_template(template)
    return page.render(title=title, standalone=standalone, **context)


@cache
def _environment() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("template_lens.views"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=_without_control_codes,
    )
    environment.filters.update(counted=counted, one_line=one_line, percent="{:.0%}".format)
    environment.filters.update(ordered=ordered)
    return environment


def _without_control_codes(value: object) -> object:
    return printable(value) if isinstance(value, str) and not isinstance(value, Markup) else value
