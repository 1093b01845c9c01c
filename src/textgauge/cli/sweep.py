"""`textgauge sweep`."""

import click

from textgauge.cli.generate import model_options
from textgauge.cli.job import check_targets, lang_option
from textgauge.cli.output import emit, export_option, format_option
from textgauge.generation.grid import grid
from textgauge.generation.settings import Settings
from textgauge.generation.sweep_result import tables_of
from textgauge.generation.sweeping import Measures, run_sweep
from textgauge.io.options import Inputs
from textgauge.io.prompts import read_prompts
from textgauge.report.pictures import figure_format


@click.command()
@click.option(
    "--decode",
    "-d",
    "specs",
    metavar="SPEC",
    multiple=True,
    help="As for generate, with lists (top_k:k=5/50) or ranges (top_p:p=0.5:1:0.1). Repeat it "
    "for more. By default eleven usual decoders.",
)
@click.option(
    "--metric",
    "-m",
    "quality",
    metavar="SPEC",
    multiple=True,
    help="The metric of quality. By default chrf with references, and perplexity without.",
)
@click.option("--diversity", metavar="SPEC", help="By default distinct; or self_bleu.")
@click.option("--repetition", metavar="SPEC", help="By default repetition.")
@click.option("--plot", "--output", "-o", metavar="FILE", help="Draw it: .png, .svg or .pdf.")
@lang_option
@model_options
@format_option
@export_option
def sweep(
    model: str,
    inputs: Inputs,
    settings: Settings,
    specs: tuple[str, ...],
    lang: str | None,
    plot: str | None,
    format: str,
    export: str | None,
    **metrics: object,
) -> None:
    """Try a grid of decoders, and set quality against diversity and repetition.

    MODEL and INPUTS are as for generate. If it is stopped, the same command resumes.
    """
    decoders = grid(specs or None)
    check_targets(inputs, plot, export)
    if plot is not None:
        figure_format(plot)
    prompts = read_prompts(inputs, own_references=True)
    measures = Measures.choose(metrics, lang, references=prompts.references is not None)
    found = run_sweep(model, prompts, decoders, measures, settings, lang)
    if plot is not None:
        found.plot(plot)
    emit(format, found.to_dict, lambda _: tables_of(found), export)
