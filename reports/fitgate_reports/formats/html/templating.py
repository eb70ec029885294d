"""Jinja, set up so that whatever a template prints is text."""

import base64
import hashlib
from functools import cache
from importlib.resources import files
from typing import Any

lazy from jinja2 import Environment, PackageLoader, StrictUndefined
lazy from markupsafe import Markup

from fitgate_reports import text
from fitgate_reports.formats.names import SIGNATURE
from fitgate_reports.results.findings import standing


def fill(template: str, **values: Any) -> str:
    """Render a template. The result can go into another one without being escaped again."""
    return Markup(_environment().get_template(template).render(values))


def whole_page(title: str, body: str, script: str = "") -> str:
    """One file, whose policy lets it load nothing and run only `script`."""
    digest = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    page = fill(
        "page.html", title=title, body=body, style=asset("style.css"), script=script, digest=digest
    )
    return str(page)


def asset(name: str) -> str:
    return Markup((files("fitgate_reports") / "templates" / name).read_text(encoding="utf-8"))


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader("fitgate_reports"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
        finalize=_printable,
    )
    environment.globals.update(text=text, SIGNATURE=SIGNATURE)
    environment.filters["standing"] = standing
    return environment


def _printable(value: object) -> object:
    is_users_text = isinstance(value, str) and not hasattr(value, "__html__")
    return text.printable(str(value)) if is_users_text else value
