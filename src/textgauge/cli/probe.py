"""`textgauge probe`."""

import click

from textgauge.cli.inputs import reference_options
from textgauge.cli.job import Job, lang_option, threads_option
from textgauge.cli.output import emit, format_option
from textgauge.corpus import Corpus, Texts
from textgauge.errors import InputError
from textgauge.io.inputs import Inputs, read_inputs, read_references
from textgauge.io.run_files import is_run
from textgauge.run.api import choose_metrics
from textgauge.run.probe.procedure import probe_corpora
from textgauge.run.probe.result import tables_of
from textgauge.run.run import contents
from textgauge.run.sampling import SEED


@click.command()
@click.argument("hypotheses", metavar="[HYP...]", nargs=-1)
@reference_options
@click.option(
    "--metric",
    "-m",
    "metrics",
    metavar="SPEC",
    multiple=True,
    help="As for `score`. By default bleu,chrf,rougeL, or those of a saved run.",
)
@click.option("--protocol", metavar="NAME", help="A field's metrics, as for `score`.")
@lang_option
@threads_option
@click.option("--seed", default=SEED, show_default=True, help="The seed of the damage.")
@format_option
def probe(
    inputs: Inputs,
    metrics: tuple[str, ...],
    protocol: str | None,
    lang: str | None,
    threads: int | None,
    seed: int,
    format: str,
) -> None:
    """Find the damage to a text that a metric overlooks.

    Negates, swaps a name or a number, and drops, repeats or shuffles words in your references, and
    counts how often each metric prefers the result to a sound text. Give the references with -r;
    or a saved run, a file of records or the inputs of `score`, whose references are then used.
    """
    _show(Job(inputs, metrics, protocol, lang, threads), seed, format)


def _show(job: Job, seed: int, format: str) -> None:
    if any(map(is_run, job.inputs.hypotheses)):
        saved = contents(job.run())
        corpora, metrics, announced = saved.corpora, saved.metrics, saved.warnings
    else:
        metrics, announced = choose_metrics(job.metrics or None, job.protocol, job.lang), []
        corpora = read_inputs(job.inputs) if job.inputs.hypotheses else [_references(job.inputs)]
    found = probe_corpora(corpora, metrics, seed, job.lang, job.threads, announced)
    emit(format, found.to_dict, lambda purpose: tables_of(found, purpose))


def _references(inputs: Inputs) -> Corpus:
    if not inputs.references:
        raise InputError(
            "There is nothing to probe. Give references with -r, a saved run or a file of records."
        )
    found = read_references(inputs)
    return Corpus(systems={"": Texts([""] * len(found.references or ()))}, **found._asdict())
