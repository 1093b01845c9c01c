"""`textgauge score`."""

from collections.abc import Sequence

import click

from textgauge.cli.output import emit, format_option
from textgauge.io.inputs import read_inputs
from textgauge.run.api import choose_metrics, run_metrics
from textgauge.run.run import contents, segment_table, summary_table


@click.command()
@click.argument("hypotheses", metavar="HYP...", nargs=-1, required=True)
@click.option(
    "--reference",
    "-r",
    "references",
    metavar="FILE",
    multiple=True,
    help="References. Repeat it for more.",
)
@click.option(
    "--metric",
    "-m",
    "metrics",
    metavar="SPEC",
    multiple=True,
    help="A name, name:key=value,... or a signature. Repeat it, or use commas, for more. "
    "By default bleu,chrf,rougeL.",
)
@click.option("--lang", metavar="CODE", help="The language of the outputs; it picks the tokeniser.")
@click.option("--threads", type=int, metavar="N", help="All cores by default.")
@click.option("--segments", is_flag=True, help="Also give each segment's score.")
@format_option
def score(
    hypotheses: Sequence[str],
    references: Sequence[str],
    metrics: Sequence[str],
    lang: str | None,
    threads: int | None,
    segments: bool,
    format: str,
) -> None:
    """Score one or more systems against their references. Each HYP is a system's outputs."""
    chosen = choose_metrics(metrics or None, None, lang)
    run = run_metrics(read_inputs(hypotheses, references), chosen, threads)
    views = (segment_table, summary_table) if segments else (summary_table,)
    emit(
        format,
        lambda: run.to_dict(segments=segments),
        lambda: [view(contents(run)) for view in views],
    )
