"""Self-contained HTML. A template in `templates/` extends `base.html`, and all is escaped."""

import hashlib
from functools import cache
from pathlib import Path

import jinja2
from markupsafe import Markup

from template_lens.printable import counted, one_line, printable
from template_lens.views.typesetting.prose import as_typed, inline, typeset


def render(template: str, *, title: str, standalone: bool = True, **context: object) -> str:
    """A whole page or, with `standalone=False`, a fragment for a notebook or for `document`."""
    fragment = _environment().get_template(template).render(title=title, **context)
    return document(title, fragment) if standalone else fragment


def document(title: str, *fragments: str, stamp: str = "") -> str:
    """A whole page of rendered fragments. The `stamp` stands in its first line."""
    shell = _environment().get_template("document.html")
    return shell.render(title=title, body=Markup("\n".join(fragments)), stamp=stamp)


@cache
def design() -> str:
    """A digest of the views' own files. A saved page with another is out of date."""
    digest = hashlib.blake2b(digest_size=8)
    for path in sorted(Path(__file__).parent.parent.rglob("*")):
        if path.suffix in (".py", ".html", ".css", ".js"):
            digest.update(path.read_bytes())
    return digest.hexdigest()


@cache
def _environment() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("template_lens.views"),
        autoescape=True,
        auto_reload=False,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=_without_control_codes,
    )
    environment.filters.update(
        counted=counted,
        one_line=one_line,
        typeset=typeset,
        inline=inline,
        as_typed=as_typed,
        percent="{:.0%}".format,
    )
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    return environment


def _without_control_codes(value: object) -> object:
    return printable(value) if isinstance(value, str) and not isinstance(value, Markup) else value
