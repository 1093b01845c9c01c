"""`textgauge study results`."""

from collections.abc import Sequence
from typing import Any, get_args

import click

from textgauge.cli.output import emit, export_option, format_option
from textgauge.cli.study.options import check_target, ratings_options
from textgauge.results import Purpose, Table
from textgauge.stats.agreement import LEVELS
from textgauge.stats.multiple import Correction
from textgauge.study.loading import Source
from textgauge.study.results import views
from textgauge.study.results.procedure import analyse
from textgauge.study.results.records import Settings, Unit
from textgauge.study.results.study_results import findings_of

_VIEWS = {"screen": views.for_screen, "paper": views.for_paper, "data": views.as_data}


@click.command()
@ratings_options
@click.option(
    "--level",
    type=click.Choice(LEVELS),
    default="interval",
    show_default=True,
    help="Of measurement, for Krippendorff's alpha.",
)
@click.option("--standardize", is_flag=True, help="Rank and test by each rater's z-scores.")
@click.option(
    "--correction",
    type=click.Choice(get_args(Correction)),
    default="holm",
    show_default=True,
    help="For testing many pairs.",
)
@click.option("--alpha", default=0.05, show_default=True, help="The level of the tests.")
@click.option(
    "--unit",
    type=click.Choice(get_args(Unit)),
    default="document",
    show_default=True,
    help="What was sampled: documents if there are ten, or else items.",
)
@click.option("--ignore-raters", is_flag=True, help="Let intervals allow for the items alone.")
@click.option("--pairs", "all_pairs", is_flag=True, help="Show the test of every two systems.")
@click.option("--all-raters", is_flag=True, help="Show every rater, however many.")
@click.option("--methods", is_flag=True, help="Add a paragraph for a paper's methods section.")
@format_option
@export_option
def results(
    ratings: Source,
    all_pairs: bool,
    all_raters: bool,
    methods: bool,
    format: str,
    export: str | None,
    **options: Any,
) -> None:
    """Rank the systems by people's ratings, and say how far the raters agree.

    RATINGS... is a study, or ratings made elsewhere: rated records, a long or wide table, an MQM
    table, or comparisons.
    """
    settings = Settings(**options)
    check_target(ratings, export)
    result = analyse(ratings.load(), settings)

    def tables(purpose: Purpose) -> Sequence[Table]:
        found = _VIEWS[purpose](findings_of(result), all_pairs=all_pairs, all_raters=all_raters)
        if methods and purpose == "screen":
            found.append(Table([], [], "Methods", [result.methods]))
        return found

    emit(format, result.to_dict, tables, export)
