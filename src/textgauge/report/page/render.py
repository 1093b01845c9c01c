"""Fills the templates."""

import base64
import hashlib
import math
from importlib import resources
from typing import Final

import jinja2
from markupsafe import Markup

from textgauge._version import __version__
from textgauge.errors import counted
from textgauge.report import axes, tables
from textgauge.report.content import Content
from textgauge.report.escaping import printable
from textgauge.report.page.payload import pack
from textgauge.report.spans import pieces
from textgauge.results import Cell, Column, Figure

_SCRIPTS: Final = ("page.js", "outputs.js")


def render(content: Content) -> str:
    """The whole page. Its policy admits its own style sheet and scripts, and nothing else."""
    palette = (resources.files("textgauge.report") / "styles" / "palette.css").read_text("utf-8")
    style, scripts = palette + _asset("page.css"), [_asset(name) for name in _SCRIPTS]
    policy = (
        f"default-src 'none'; base-uri 'none'; form-action 'none'; img-src data:; "
        f"style-src {_hash(style)}; script-src {' '.join(map(_hash, scripts))}"
    )
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        finalize=_shown,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.globals |= {"axes": axes, "counted": counted, "zip": zip}
    environment.filters |= {"number": _number, "pieces": pieces, "lines": _lines}
    environment.tests |= {"figure": lambda cell: isinstance(cell, Figure), "finite": math.isfinite}
    return environment.get_template("page.html").render(
        report=content,
        version=__version__,
        policy=Markup(policy),
        style=Markup(style),
        scripts=[Markup(script) for script in scripts],
        payload=Markup(pack(content)),
        latex=tables.as_latex([content.leaderboard]),
        markdown=tables.as_markdown([content.leaderboard]),
    )


def _asset(name: str) -> str:
    return (resources.files(__package__) / "assets" / name).read_text("utf-8")


def _hash(source: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(source.encode()).digest()).decode()}'"


def _shown(value: object) -> object:
    """Every string passes here before it is escaped, so none reorders or hides its neighbours."""
    return printable(value) if isinstance(value, str) and not isinstance(value, Markup) else value


def _lines(text: str) -> Markup:
    return Markup("\n").join(map(printable, text.split("\n")))


def _number(cell: Cell, column: Column | int, signed: bool = False) -> str:
    if cell is None or (isinstance(cell, float) and math.isnan(cell)):
        return "n/a"
    if not isinstance(cell, float):
        return str(cell)
    digits = column if isinstance(column, int) else column.paper_digits or column.digits
    return f"{cell:{'+' * signed}.{digits}f}".replace("-", "−")
