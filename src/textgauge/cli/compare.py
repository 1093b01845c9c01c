"""`textgauge compare`."""

from collections.abc import Sequence
from typing import Any

import click

from textgauge.cli.inputs import Command, with_options
from textgauge.cli.job import Job, check_targets, job_options
from textgauge.cli.output import emit, export_option, format_option
from textgauge.results import Table
from textgauge.run.compare import views
from textgauge.run.compare.comparison import findings_of
from textgauge.run.sampling import SAMPLES, SEED

_OPTIONS = (
    click.option("--baseline", metavar="SYSTEM", help="Test each system against this one alone."),
    click.option(
        "--test",
        type=click.Choice(["randomization", "bootstrap"]),
        default="randomization",
        show_default=True,
        help="The paired test.",
    ),
    click.option(
        "--correction",
        type=click.Choice(["holm", "fdr", "none"]),
        default="holm",
        show_default=True,
        help="For testing many pairs.",
    ),
    click.option("--alpha", default=0.05, show_default=True, help="The level of the tests."),
    click.option(
        "--unit",
        type=click.Choice(["document", "segment"]),
        default="document",
        help="What is resampled. By default documents, where there are document ids.",
    ),
    click.option("--by", metavar="TAG", multiple=True, help="Also compare by a tag, or by length."),
    click.option("--samples", default=SAMPLES, show_default=True, help="Rounds of resampling."),
    click.option("--seed", default=SEED, show_default=True, help="Their seed."),
)


def comparison_options(command: Command) -> Command:
    """Add the arguments of `Run.compare` to a command."""
    return with_options(command, _OPTIONS)


@click.command()
@job_options
@comparison_options
@click.option("--pairs", "all_pairs", is_flag=True, help="Show every pair.")
@click.option(
    "--difference", type=float, metavar="POINTS", help="Show the segments needed to detect this."
)
@format_option
@export_option
def compare(
    job: Job,
    all_pairs: bool,
    difference: float | None,
    format: str,
    export: str | None,
    **settings: Any,
) -> None:
    """Say which differences between systems are real.

    HYP... is a saved run, or the inputs of `score`.
    """
    check_targets(job.inputs, export)
    comparison = job.run(spooled=True).compare(**settings)
    findings = findings_of(comparison)

    def tables(purpose: str) -> Sequence[Table]:
        if purpose == "data":
            return [views.as_data(findings, difference=difference)]
        view = views.for_screen if purpose == "screen" else views.for_paper
        return view(findings, all_pairs=all_pairs, difference=difference)

    emit(format, lambda: comparison.to_dict(difference=difference), tables, export)
