"""`textgauge generate`."""

import dataclasses
import functools
from typing import Any

import click

from textgauge.cli.inputs import Command, named_values, with_options
from textgauge.cli.job import check_targets, threads_option
from textgauge.cli.output import emit, format_option, plain_lines
from textgauge.errors import InputError, quoted
from textgauge.generation.decoders import decoder
from textgauge.generation.procedure import run_generation
from textgauge.generation.result import Generations, check_output, lines_of, tables_of
from textgauge.generation.settings import Settings
from textgauge.io.formats import FORMATS
from textgauge.io.options import Inputs
from textgauge.io.prompts import read_prompts

_OPTIONS = (
    click.argument("model"),
    click.argument("source", metavar="INPUTS"),
    click.option(
        "--max-new-tokens",
        type=click.IntRange(1),
        metavar="N",
        help="The longest output. By default 64 for a causal model, and 256 for others.",
    ),
    click.option("--seed", type=click.IntRange(0), default=0, metavar="N", help="0 by default."),
    click.option("--prefix", default="", metavar="TEXT", help="Goes before each input."),
    click.option(
        "--chat/--no-chat",
        default=None,
        help="Whether each input is a user's message to the model.",
    ),
    click.option(
        "--reference",
        "-r",
        "references",
        metavar="FILE",
        multiple=True,
        help="People's outputs for the inputs. Repeat it for more.",
    ),
    click.option("--key", metavar="COLUMN", help="The field that identifies an input."),
    click.option(
        "--field",
        "fields",
        metavar="ROLE=NAME",
        multiple=True,
        callback=named_values,
        help="The field of the inputs: source=NAME for texts, table=NAME for tables.",
    ),
    click.option(
        "--reference-field",
        "reference_fields",
        metavar="NAME",
        multiple=True,
        help="The field of the references in -r.",
    ),
    click.option(
        "--input-format", type=click.Choice(FORMATS), help="That of INPUTS, whatever its name."
    ),
    click.option("--encoding", metavar="NAME", help="That of files without a byte order mark."),
    click.option("--sheet", metavar="NAME", help="The sheet to read in xlsx workbooks."),
    click.option(
        "--batch-size",
        type=click.IntRange(1),
        metavar="N",
        help="Inputs at once. By default as many as make 64 sequences, or fewer if long.",
    ),
    click.option("--device", metavar="NAME", help="cpu, cuda or mps. By default a GPU, if any."),
    click.option("--precision", metavar="NAME", help="float32, float16 (GPU) or int8 (CPU)."),
    threads_option,
)


def model_options(command: Command) -> Command:
    """Add MODEL, INPUTS and their flags. The command gets `model`, `inputs` and `settings`."""

    @functools.wraps(command)
    def gather(**options: Any) -> None:
        files, running = (
            {f.name: options.pop(f.name) for f in dataclasses.fields(kind) if f.name in options}
            for kind in (Inputs, Settings)
        )
        if unknown := files["fields"].keys() - {"source", "table"}:
            raise InputError(f"--field has no role {quoted(min(unknown))}, only source and table.")
        command(inputs=Inputs(**files), settings=Settings(**running), **options)

    return with_options(gather, _OPTIONS)


@click.command()
@click.option("--decode", "-d", "spec", default="greedy", metavar="SPEC", help="greedy by default.")
@click.option(
    "--output",
    "-o",
    metavar="FILE",
    help="Also write FILE.jsonl, which score, rerank and HUSE read; or plain lines to FILE.txt.",
)
@model_options
@format_option
def generate(
    model: str, inputs: Inputs, settings: Settings, spec: str, output: str | None, format: str
) -> None:
    """Write a model's outputs, with their log-probabilities.

    MODEL is a name on the Hugging Face hub, or a folder. INPUTS has a prompt or source on each
    line, or is a file of records; - is standard input. If it is stopped, the same command resumes.

    \b
    SPEC is one of these, shown with its defaults:
      greedy
      beam:k=4,n=1,length_penalty=1,coverage_penalty=0
      sample:temperature=1,n=1
      top_k:k=50    top_p:p=0.9    epsilon:epsilon=0.0009    eta:epsilon=0.0009
      stochastic_beam:k=4,temperature=1
    n is the number of outputs. The four on one line take the options of sample,
    and all take repetition_penalty, no_repeat_ngram and min_tokens.
    """
    chosen = decoder(spec)
    if output is not None:
        check_output(output)
    check_targets(inputs, output)
    found = run_generation(model, read_prompts(inputs), chosen, settings)
    try:
        if output is not None:
            found.save(output)
    finally:  # a full disk must not cost the outputs
        _show(found, format)


def _show(found: Generations, format: str) -> None:
    def lines() -> str:
        return plain_lines(lines_of(found))

    # One output an input is printed as plain lines, which is what other programs read.
    is_plain = all(len(own) == 1 for own in found.outputs)
    emit(format, found.to_dict, lambda _: tables_of(found), screen=lines if is_plain else None)
