"""`textgauge study estimate`."""

from dataclasses import replace

import click

from textgauge.cli.job import Job, check_targets, job_options
from textgauge.cli.output import emit, export_option, format_option
from textgauge.errors import InputError
from textgauge.io.run_files import is_run
from textgauge.run.api import run_metrics
from textgauge.run.run import contents
from textgauge.study.estimate import procedure
from textgauge.study.estimate.result import tables_of


@click.command()
@job_options
@click.option("--ratings", metavar="FILE", help="A study, or ratings of a random few outputs.")
@click.option("--rating", metavar="NAME", multiple=True, help="A rating to use. By default all.")
@click.option("--outside", metavar="NAME", multiple=True, help="Another tool's scores, by field.")
@click.option("--outside-file", metavar="FILE", help="Such scores, in a file like --ratings.")
@click.option("--join", metavar="FIELD", help="The field of those files that names the segment.")
@click.option(
    "--generalize", is_flag=True, help="Give intervals for inputs like these, not this test set."
)
@click.option("--pairs", "all_pairs", is_flag=True, help="Show every pair.")
@format_option
@export_option
def estimate(
    job: Job,
    ratings: str | None,
    rating: tuple[str, ...],
    outside: tuple[str, ...],
    outside_file: str | None,
    join: str | None,
    generalize: bool,
    all_pairs: bool,
    format: str,
    export: str | None,
) -> None:
    """Estimate mean ratings from a rated few, helped by metrics on all.

    HYP... is a saved run, or the inputs of `score`, with every segment, rated or not. With outside
    scores and no -m, no metric is run.
    """
    files = tuple(path for path in (ratings, outside_file) if path)
    check_targets(replace(job.inputs, references=job.inputs.references + files), export)
    if job.study:
        raise InputError(
            f"{job.study.name} holds only the outputs that were to be rated. Give the run or files "
            "that it was drawn from, and the study with --ratings."
        )
    saved = any(map(is_run, job.inputs.hypotheses))
    job = replace(job, inputs=replace(job.inputs, rater_lists=not saved))
    unscored = (outside or outside_file) and not (saved or job.metrics or job.protocol)
    run = run_metrics(job.corpora(), {}, job.threads) if unscored else job.run()
    found = procedure.estimate(
        contents(run),
        ratings=ratings,
        rating_names=rating,
        outside=outside_file,
        outside_names=outside,
        join=join,
        generalize=generalize,
    )
    emit(format, found.to_dict, lambda use: tables_of(found, use, all_pairs=all_pairs), export)
