"""`textgauge study import`."""

from pathlib import Path

import click

from textgauge.cli.study.options import check_target, ratings_options
from textgauge.cli.study.saving import save, summary_format
from textgauge.errors import InputError
from textgauge.io.formats import format_of
from textgauge.study.files.archive import with_conduct
from textgauge.study.loading import Source


@click.command("import")
@ratings_options
@click.option(
    "--output", "-o", metavar="FILE", default="ratings.json", show_default=True, help="The file."
)
@click.option("--force", is_flag=True, help="Replace it if it exists.")
@click.option("--title", help="The study's name.")
@click.option("--instructions", help="What the raters were told.")
@click.option("--recruitment", help="Who they were, and how they were found.")
@click.option("--payment", help="What they were paid.")
@summary_format
def import_(ratings: Source, output: str, force: bool, format: str, **facts: str | None) -> None:
    """Turn ratings made elsewhere into one file that every command reads.

    The file keeps how RATINGS... were read, the exclusions, and what you say of how the study was
    conducted, which decides whether it may be pooled with another.
    """
    if format_of(output) != "json":
        raise InputError(f"{output} must end in .json. `study export` writes the other formats.")
    check_target(ratings, output)
    if Path(output).exists() and not force:
        raise InputError(f"{output} exists. Name another file with -o, or give --force.")
    save(with_conduct(ratings.load(), facts), output, "full", format)
