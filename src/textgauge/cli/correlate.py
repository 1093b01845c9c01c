"""`textgauge correlate`."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any, get_args

import click

from textgauge.cli.inputs import Command
from textgauge.cli.job import Job, check_targets, job_options
from textgauge.cli.output import emit, export_option, format_option
from textgauge.errors import InputError
from textgauge.io.pairs import read_pairs
from textgauge.io.run_files import is_run
from textgauge.results import Table
from textgauge.run.api import choose_metrics, run_metrics
from textgauge.run.correlate import procedure, records, views
from textgauge.run.correlate.correlations import findings_of
from textgauge.run.correlate.preferences import correlate_pairs
from textgauge.run.run import contents
from textgauge.run.sampling import SEED
from textgauge.stats.correlation import Coefficient
from textgauge.study.files.recognition import holds_judgements
from textgauge.study.sheets import sheet_of


def _choice(flag: str, choices: object, help: str) -> Callable[[Command], Command]:
    names = get_args(choices)
    return click.option(
        flag, type=click.Choice(names), default=names[0], show_default=True, help=help
    )


@click.command()
@job_options
@click.option("--rating", metavar="NAME", multiple=True, help="A rating to use. By default all.")
@click.option("--ratings", metavar="FILE", help="A study, or ratings of outputs or systems.")
@click.option(
    "--outside",
    metavar="NAME",
    multiple=True,
    help="Another tool's scores: a field, one of released_scores, or released_scores for all.",
)
@click.option("--outside-file", metavar="FILE", help="Such scores, in a file like --ratings.")
@click.option("--join", metavar="FIELD", help="The field of those files that names the segment.")
@click.option(
    "--lower", metavar="NAME", multiple=True, help="An outside score or rating is better if lower."
)
@click.option("--by", metavar="FIELD", help="Treat each value of this field on its own.")
@click.option("--item", metavar="FIELD", help="What the outputs of one input share. By default id.")
@click.option("--exclude", metavar="SYSTEM", multiple=True, help="Leave this system out.")
@_choice("--raters", records.Raters, "How to take an output's several ratings.")
@_choice("--system-score", records.SystemScore, "A system's corpus score, or its segments' mean.")
@_choice("--coefficient", Coefficient, "The one that gets intervals and tests.")
@_choice("--test", records.Test, "The test between metrics.")
@_choice("--unit", records.Unit, "What is resampled: documents if there are ten, or else items.")
@click.option("--darr", type=float, metavar="GAP", help="Add DARR's tau, for ratings so far apart.")
@click.option("--accuracies", is_flag=True, help="Add tie-calibrated and soft pairwise accuracy.")
@click.option("--samples", default=records.ROUNDS, show_default=True, help="Rounds of resampling.")
@click.option("--seed", default=SEED, show_default=True, help="Their seed.")
@click.option("--pairs", "all_pairs", is_flag=True, help="Show the test of every two metrics.")
@format_option
@export_option
def correlate(
    job: Job,
    rating: tuple[str, ...],
    ratings: str | None,
    outside: tuple[str, ...],
    outside_file: str | None,
    join: str | None,
    all_pairs: bool,
    format: str,
    export: str | None,
    **options: Any,
) -> None:
    """Say how well metrics agree with people.

    HYP... is a file of rated records, a study, a file of better/worse pairs, a saved run, or the
    inputs of `score` with --ratings. With outside scores and no -m, no metric is run. Without any
    ratings, `textgauge probe` finds a metric's blind spots.
    """
    settings = records.Settings(**options)
    files = tuple(path for path in (ratings, outside_file) if path)
    check_targets(replace(job.inputs, references=job.inputs.references + files), export)
    saved = any(map(is_run, job.inputs.hypotheses))
    job = replace(job, inputs=replace(job.inputs, rater_lists=not saved))
    pairs = None if saved or job.study else read_pairs(replace(job.inputs, rater_lists=False))
    if pairs is not None:
        if rating or outside or files:
            raise InputError("Better/worse pairs take no ratings and no outside scores.")
        metrics = choose_metrics(job.metrics or None, job.protocol, job.lang)
        run = run_metrics([pairs], metrics, job.threads, job.lang)
        result = correlate_pairs(contents(run), settings)
    else:
        given: procedure.Source = ratings
        if ratings and holds_judgements(ratings):
            from textgauge.study.loading import load_ratings

            given = sheet_of(load_ratings([ratings], rating, join))
        unscored = (outside or outside_file) and not (saved or job.metrics or job.protocol)
        run = run_metrics(job.corpora(), {}, job.threads) if unscored else job.run()
        result = procedure.correlate(
            contents(run),
            settings,
            ratings=given,
            rating_names=rating,
            outside=outside_file,
            outside_names=outside,
            join=join,
        )
    findings = findings_of(result)

    def tables(purpose: str) -> Sequence[Table]:
        if purpose == "data":
            return [views.as_data(findings)]
        view = views.for_screen if purpose == "screen" else views.for_paper
        return view(findings, all_pairs=all_pairs)

    emit(format, result.to_dict, tables, export)
