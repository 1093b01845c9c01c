"""`textgauge rerank`."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import click

from textgauge.cli.cluster import cluster_option
from textgauge.cli.inputs import input_options
from textgauge.cli.job import check_targets, lang_option, threads_option
from textgauge.cli.output import emit, format_option, plain_lines
from textgauge.errors import InputError, counted
from textgauge.io.candidate_files import read_candidates
from textgauge.io.options import Inputs
from textgauge.metrics.mix import Mix, terms_of
from textgauge.metrics.specs import split_specs
from textgauge.reranking.procedure import Rule, rerank_candidates
from textgauge.reranking.result import is_records, lines_of, tables_of
from textgauge.reranking.weighing import RULES, Weights


@click.command()
@click.option(
    "--metric",
    "-m",
    "metrics",
    metavar="SPEC",
    multiple=True,
    help="The utility: chrf by default. Repeat it, or use commas, for a sum.",
)
@click.option("--mix", metavar="W,W...", help="A weight for each metric of a sum; 1 by default.")
@click.option(
    "--per-segment",
    "-n",
    type=click.IntRange(1),
    metavar="N",
    help="Each N lines or rows of a file are one segment's candidates.",
)
@click.option(
    "--pseudo-references",
    metavar="FILE",
    multiple=True,
    help="Texts to hold the candidates against, in place of one another. Repeat it for more.",
)
@click.option(
    "--weights",
    type=click.Choice(RULES, case_sensitive=False),
    default="uniform",
    help="How much each pseudo-reference counts. The last two read what `generate` wrote.",
)
@click.option("--aggregate", is_flag=True, help="Score against one mean reference, in linear time.")
@click.option(
    "--self/--no-self",
    "include_self",
    default=True,
    help="Whether a candidate is among its own references. By default it is.",
)
@click.option("--output", "-o", metavar="FILE", help="Write the choices: lines, or FILE.jsonl.")
@format_option
@lang_option
@threads_option
@cluster_option
@input_options
def rerank(
    inputs: Inputs,
    metrics: tuple[str, ...],
    mix: str | None,
    per_segment: int | None,
    pseudo_references: tuple[str, ...],
    weights: Weights,
    aggregate: bool,
    include_self: bool,
    output: str | None,
    format: str,
    lang: str | None,
    threads: int | None,
) -> None:
    """Choose for each segment the candidate that agrees best with the others.

    That is minimum Bayes risk selection. Each HYP is a system's outputs, a file with -n lines a
    segment, a file of records, what `generate` wrote, or a folder of such files. The choices are
    printed one a line; --format json adds their places and every candidate's expected utility.
    True references are never read: -r gives only the order, sources and tables.
    """
    specs = [spec for given in metrics or ["chrf"] for spec in split_specs(given)]
    terms = terms_of(_mix(specs, mix), lang)
    if output is not None:
        is_records(output)  # refuses other formats before the work is done
    check_targets(replace(inputs, hypotheses=inputs.hypotheses + pseudo_references), output)
    given = read_candidates(inputs, per_segment=per_segment, pseudo_references=pseudo_references)
    rule = Rule(terms=terms, weights=weights, aggregate=aggregate, include_self=include_self)
    found = rerank_candidates(given, rule, threads)
    if output is not None:
        found.save(output, key=given.key or "id")

    def lines() -> str:
        return plain_lines(lines_of(found))

    emit(format, found.to_dict, partial(tables_of, found), screen=lines if output is None else None)


def _mix(specs: Sequence[str], written: str | None) -> Mix:
    if written is None:
        return specs
    if len(set(specs)) < len(specs):
        raise InputError(
            "-m names a metric twice. Name each once, and give it one weight in --mix."
        )
    try:
        return dict(zip(specs, map(float, written.split(",")), strict=True))
    except ValueError:
        raise InputError(
            f"--mix is {written!r}, for {counted(len(specs), 'metric')}. Give a number for each, "
            "in the order of -m, as in -m chrf,ter --mix 1,0.5."
        ) from None
