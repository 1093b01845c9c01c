"""`textgauge report`."""

from dataclasses import replace
from typing import Any

import click

from textgauge.cli.compare import comparison_options
from textgauge.cli.job import Job, check_targets, job_options
from textgauge.cli.output import emit
from textgauge.report.writing import Targets
from textgauge.results import JSON_FORMAT, Table
from textgauge.run.compare.records import Settings
from textgauge.run.correlate.records import Settings as CorrelationSettings
from textgauge.run.reporting.build import Choices, make_report
from textgauge.run.run import contents
from textgauge.study.files.recognition import holds_judgements


@click.command()
@job_options
@click.option(
    "--output", "-o", metavar="FILE", default="report.html", show_default=True, help="The report."
)
@click.option("--title", default="Evaluation report", help="Its heading.")
@click.option("--plots", metavar="FOLDER", help="Also save each plot as PNG, SVG and PDF.")
@click.option("--export-sample", metavar="FILE", help="Also save the sample: .jsonl or .csv.")
@click.option(
    "--sample-size", default=50, show_default=True, help="Segments in the sample of outputs."
)
@click.option("--highlight", metavar="METRIC", help="The metric that marks the words.")
@comparison_options
@click.option("--ratings", metavar="FILE", help="A study of these outputs, or a file of ratings.")
@click.option("--item", metavar="FIELD", help="What groups rated outputs into items, if not ids.")
@click.option(
    "--raters",
    type=click.Choice(["mean", "median", "each"]),
    default="mean",
    show_default=True,
    help="How an output's ratings are combined.",
)
@click.option("--lower", metavar="RATING", multiple=True, help="A rating where lower is better.")
@click.option(
    "--exclude", metavar="SYSTEM", multiple=True, help="Leave it out of the agreement with ratings."
)
@click.option(
    "--format",
    "-f",
    type=click.Choice(["table", "json"], case_sensitive=False),
    default="table",
    help="How to print the names of the files.",
)
def report(
    job: Job,
    output: str,
    title: str,
    plots: str | None,
    export_sample: str | None,
    sample_size: int,
    highlight: str | None,
    by: tuple[str, ...],
    ratings: str | None,
    format: str,
    **options: Any,
) -> None:
    """Write one offline HTML file with the scores, tests and outputs.

    HYP... is a saved run, a study, or the inputs of `score`.
    """
    read = (*job.inputs.references, *filter(None, [ratings]))
    check_targets(replace(job.inputs, references=read), output, export_sample)
    about_ratings = {name: options.pop(name) for name in ("item", "raters", "lower", "exclude")}
    correlation = CorrelationSettings(**about_ratings)
    targets, settings = Targets(output, plots, export_sample), Settings(**options)
    choices = Choices(title, by or None, highlight, sample_size, correlation, job.threads)
    if ratings and not holds_judgements(ratings):
        choices = replace(choices, ratings=ratings)
    elif ratings or job.study:
        choices = _with_study(choices, job, ratings, settings)
    figures, warnings = make_report(contents(job.run()), settings, choices, targets)
    data = {"format": JSON_FORMAT, "warnings": warnings, "report": output, "sample": export_sample}
    written = [path for path in (plots, export_sample, output) if path is not None]
    emit(
        format,
        lambda: data | {"plots": [str(path) for path in figures]},
        lambda _: [Table([], [], notes=written)],
    )


def _with_study(choices: Choices, job: Job, path: str | None, settings: Settings) -> Choices:
    """`path` is that of --ratings; without one, HYP is the study."""
    from textgauge.study.loading import Source
    from textgauge.study.results import records
    from textgauge.study.results.procedure import analyse
    from textgauge.study.results.section import section_of
    from textgauge.study.sheets import falling, sheet_of

    lower = choices.correlation.lower
    study = Source(paths=[path] if path else job.inputs.hypotheses, lower=lower).load()
    alike = records.Settings(correction=settings.correction, alpha=settings.alpha)
    # The run announces what was noticed in reading.
    people = section_of(analyse(replace(study, warnings=()), alike))
    correlation = replace(choices.correlation, lower=tuple(falling(study)))
    ratings = sheet_of(study) if path else None
    return replace(choices, correlation=correlation, ratings=ratings, people=people)
