"""`textgauge study huse`."""

from functools import partial

import click

from textgauge.cli.job import check_targets, threads_option
from textgauge.cli.output import emit, export_option, format_option
from textgauge.cli.study.options import ratings_options
from textgauge.errors import InputError
from textgauge.io.options import Inputs
from textgauge.metrics.registry import metric
from textgauge.report.pictures import figure_format
from textgauge.study.huse import logprobs as sources
from textgauge.study.huse.procedure import Sides
from textgauge.study.huse.result import tables_of
from textgauge.study.loading import Source


@click.command()
@click.option("--system", metavar="NAME", help="The model's system, if there are several.")
@click.option("--human", metavar="NAME", help="The system of people's texts. By default human.")
@click.option("--logprobs", metavar="FILE", help="Records of id, system, logprob and maybe length.")
@click.option("--model", metavar="NAME", help="The causal language model that wrote the texts.")
@click.option(
    "--given", type=click.Choice(["source", "context"]), help="What it reads before each text."
)
@click.option("--end", is_flag=True, help="Also count its probability of ending the text.")
@threads_option
@click.option("--plot", metavar="FILE", help="Draw the texts: .png, .svg or .pdf.")
@format_option
@export_option
@partial(ratings_options, without=("--lower", "--scale", "--weight"))
def huse(
    ratings: Source,
    system: str | None,
    human: str | None,
    logprobs: str | None,
    model: str | None,
    given: str | None,
    end: bool,
    threads: int | None,
    plot: str | None,
    format: str,
    export: str | None,
) -> None:
    """Measure a model's quality and diversity together, with HUSE.

    RATINGS... hold typicality ratings of people's texts and the model's. Their log-probabilities
    under that model are in a field 'logprob', or come from --logprobs or --model.
    """
    if logprobs and model:
        raise InputError("Give log-probabilities in one way: by --logprobs or by --model.")
    if (given or end) and not model:
        raise InputError("--given and --end say how a model reads the texts. Add --model.")
    read = tuple(str(path) for path in (*ratings.paths, logprobs) if path)
    check_targets(Inputs(hypotheses=read), plot, export)
    if plot is not None:
        figure_format(plot)
    rated = ratings.load()
    sides = Sides(rated, human, system)
    if model:
        reader = metric("perplexity", model=model, given=given, end=end)
        found = sides.huse(sources.from_model(reader, rated, sides.texts, threads))
    elif logprobs:
        found = sides.huse(sources.from_file(logprobs, rated, ratings.reading.encoding))
    else:
        found = sides.huse(sources.beside_ratings(rated, sides.texts))
    if plot is not None:
        found.plot(plot)
    emit(format, found.to_dict, lambda _: tables_of(found), export)
