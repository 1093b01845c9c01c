"""`textgauge score`."""

from collections.abc import Sequence

import click

from textgauge.cli.job import Job, check_targets, job_options
from textgauge.cli.output import emit, export_option, format_option
from textgauge.corpus import Corpus
from textgauge.io.json_writing import Long
from textgauge.report.files import check_rows
from textgauge.run.run import as_json, contents, segment_table, summary_table


@click.command()
@job_options
@click.option("--segments", is_flag=True, help="Also give each segment's score.")
@format_option
@export_option
@click.option("--output", "-o", metavar="RUN", help="Save the run, for the other commands.")
def score(job: Job, segments: bool, format: str, export: str | None, output: str | None) -> None:
    """Score one or more systems against their references.

    Each HYP is a system's outputs, a file of records that may hold several systems and their
    references, a folder of such files, or - for standard input. A saved run serves too.
    """
    check_targets(job.inputs, output, export)

    def check_export(corpora: Sequence[Corpus]) -> None:
        if segments and export is not None:
            check_rows(sum(len(corpus) * len(corpus.systems) for corpus in corpora), export)

    run = job.run(spooled=True, check=check_export)
    if output is not None:
        run.save(output)
    views = (segment_table, summary_table) if segments else (summary_table,)
    emit(
        format,
        lambda: as_json(contents(run), Long if segments else None),
        lambda _: [view(contents(run)) for view in views],
        export,
    )
