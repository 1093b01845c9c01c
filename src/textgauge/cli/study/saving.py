"""What `study import` and `study export` share: writing the file, and saying what is in it."""

import click

from textgauge.cli.output import emit
from textgauge.errors import counted, listed
from textgauge.results import JSON_FORMAT, Table
from textgauge.run.notices import announce
from textgauge.study.files.exports import Layout, export_ratings, exported_counts
from textgauge.study.judgements import Ratings

summary_format = click.option(
    "--format",
    "-f",
    type=click.Choice(["table", "json"], case_sensitive=False),
    default="table",
    help="How to print what was written.",
)


def save(ratings: Ratings, path: str, layout: Layout, format: str) -> None:
    warnings = announce([*ratings.warnings, *export_ratings(ratings, path, layout)])
    counts = exported_counts(ratings, layout)
    names = list(ratings.questions)
    sizes = ", ".join(counted(n, noun[:-1]) for noun, n in counts.items() if n or noun != "raters")
    data = {"format": JSON_FORMAT, "warnings": warnings, "output": path, "layout": layout}
    emit(
        format,
        lambda: data | {"ratings": names} | counts,
        lambda _: [Table([], [], notes=[f"{path}: {listed(names, 8)} ({sizes})."])],
    )
