"""`textgauge study export`."""

import click

from textgauge.cli.study.options import check_target, ratings_options
from textgauge.cli.study.saving import save, summary_format
from textgauge.study.files.exports import Layout, layout_for
from textgauge.study.loading import Source


@click.command()
@ratings_options
@click.option(
    "--output",
    "-o",
    metavar="FILE",
    default="rated.jsonl",
    show_default=True,
    help=".jsonl for rated records, .csv or .tsv for a table, .json for everything.",
)
@click.option(
    "--layout",
    type=click.Choice(["long", "wide", "mqm"]),
    help="Of a table: long (the default) has a row for each judgement, wide a column for each "
    "rating, and mqm a row for each error.",
)
@summary_format
def export(ratings: Source, output: str, layout: Layout | None, format: str) -> None:
    """Write ratings for `train`, a spreadsheet, another tool or an archive.

    RATINGS... is a study, or any file that `study results` reads.
    """
    layout = layout_for(output, layout)
    check_target(ratings, output)
    save(ratings.load(), output, layout, format)
