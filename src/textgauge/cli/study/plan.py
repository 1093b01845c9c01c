"""`textgauge study plan`."""

from functools import partial
from typing import Any

import click

from textgauge.cli.output import emit, format_option
from textgauge.cli.study.options import ratings_options
from textgauge.errors import InputError
from textgauge.study.loading import Source
from textgauge.study.plan import procedure
from textgauge.study.plan.api import WORKLOAD
from textgauge.study.plan.result import tables_of


@click.command()
@click.option("--difference", type=float, metavar="POINTS", help="On the pilot's scale.")
@click.option(
    "--effect-size",
    type=float,
    metavar="D",
    help="In standard deviations of one rater's differences.",
)
@click.option("--win-rate", type=float, metavar="SHARE", help="For preferences; ties count half.")
@click.option("--systems", default=2, show_default=True, help="How many; all pairs are tested.")
@click.option("--raters-per-item", "-k", type=int, metavar="K", help="By default 1, 2, 3 and 5.")
@click.option("--raters", type=int, metavar="N", help="The people you have, if that is fixed.")
@click.option("--workload", default=WORKLOAD, show_default=True, help="Ratings from one person.")
@click.option("--power", default=0.8, show_default=True, help="The chance to find the difference.")
@click.option("--alpha", default=0.05, show_default=True, help="The level of the tests.")
@click.option("--pair", nargs=2, metavar="A B", help="Use only these two systems of the pilot.")
@click.option(
    "--reliability", type=float, help="With no pilot: two raters' correlation on differences."
)
@click.option("--ties", type=float, metavar="SHARE", help="With no pilot: the share of ties.")
@format_option
@partial(ratings_options, required=False, without=("--lower", "--scale"))
def plan(ratings: Source, format: str, pair: tuple[str, str] | None, **options: Any) -> None:
    """Say how many items and raters it takes to find a difference.

    RATINGS... are a pilot: a study, or ratings made elsewhere. --difference needs one;
    --effect-size and --win-rate do not.
    """
    if not ratings.paths and ratings.names:
        raise InputError("--rating chooses among a pilot's ratings. Give the pilot too.")
    wishes = procedure.Wishes(pair=pair or (), **options)
    found = procedure.plan(ratings.load() if ratings.paths else None, wishes)
    emit(format, found.to_dict, lambda _: tables_of(found))
