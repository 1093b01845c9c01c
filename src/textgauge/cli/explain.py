"""`textgauge explain`."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import click

from textgauge.cli.job import Job, check_targets, job_options
from textgauge.cli.output import emit, export_option, format_option, is_styled
from textgauge.errors import InputError, listed
from textgauge.metrics.protocols import protocol_named
from textgauge.metrics.specs import split_specs
from textgauge.results import Table
from textgauge.run.explain import views
from textgauge.run.explain.explained import findings_of
from textgauge.run.run import contents


@click.command()
@job_options
@click.option("--system", metavar="NAME", help="Look at this system alone.")
@click.option("--against", metavar="NAME", help="Explain how --system differs from this one.")
@click.option("--segment", metavar="ID|N", help="One segment: its id, or its number from 1.")
@click.option("--worst", type=int, metavar="N", help="How many outputs to show; 5 by default.")
@click.option(
    "--rank",
    type=click.Choice(["score", "hallucinations", "omissions"]),
    help="What makes an output bad. By default its score, or with parent the other two.",
)
@click.option(
    "--expected", metavar="NUMBER", help="Instead, search for the settings that give this score."
)
@click.option(
    "--heatmap", metavar="FILE", help="Draw bertscore's token similarities: .png, .svg or .pdf."
)
@format_option
@export_option
def explain(
    job: Job,
    expected: str | None,
    heatmap: str | None,
    format: str,
    export: str | None,
    **request: Any,
) -> None:
    """Show which words earned a score and which did not.

    HYP... is a saved run, or the inputs of `score`. It explains one metric: the one that -m names,
    or else parent where there are tables, or else the first.
    """
    if expected is not None:
        system = request.pop("system")
        given = request | {"export": export, "heatmap": heatmap}
        if others := [name for name, value in given.items() if value is not None]:
            raise InputError(f"--expected does not go with --{others[0]}. Leave one of them out.")
        from textgauge.cli.expected import show_expected

        show_expected(job, expected, system, format)
        return
    check_targets(job.inputs, export, heatmap)
    if heatmap is not None:
        from textgauge.report.heatmap import format_of

        format_of(heatmap)
    run = job.run(with_tables=None if job.metrics or job.protocol else "parent")
    metric = _named_key(job, list(contents(run).metrics)) if job.metrics else None
    explained = run.explain(metric, threads=job.threads, **request)
    findings = findings_of(explained)
    if heatmap is not None:
        explained.save_heatmap(heatmap)

    def tables(purpose: str) -> Sequence[Table]:
        return [
            *(() if purpose == "data" else views.summaries(findings)),
            views.case_table(findings),
        ]

    emit(
        format,
        explained.to_dict,
        tables,
        export,
        partial(views.as_text, findings, styled=is_styled()),
    )


def _named_key(job: Job, keys: Sequence[str]) -> str:
    """That of -m's metric, which follows a protocol's unless it is one of them."""
    if job.protocol:
        specs = protocol_named(job.protocol).specs
        named = [spec for given in job.metrics for spec in split_specs(given)]
        return keys[specs.index(named[-1]) if named and named[-1] in specs else -1]
    if len(keys) > 1:
        raise InputError(
            f"explain shows one metric at a time, and -m names {listed(keys)}. Keep one."
        )
    return keys[0]
