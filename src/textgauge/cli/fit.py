"""`textgauge fit`."""

import click

from textgauge.cli.inputs import reference_options
from textgauge.cli.job import check_targets, lang_option
from textgauge.corpus import Corpus, Texts
from textgauge.errors import counted
from textgauge.io.inputs import Inputs, read_references
from textgauge.run.fitting import fit_corpus


@click.command()
@click.argument("spec")
@reference_options
@lang_option
@click.option("--output", "-o", metavar="FILE", required=True, help="Where to save the counts.")
def fit(spec: str, inputs: Inputs, lang: str | None, output: str) -> None:
    """Count what cider, nist or parent weighs by, to score other corpora with it.

    SPEC is the metric with its tokenisation. Give the saved file as its option counts=FILE.
    """
    check_targets(inputs, output)
    found = read_references(inputs)
    size = len(found.references or found.tables or found.sources or ())
    fit_corpus(spec, Corpus(systems={"": Texts([""] * size)}, **found._asdict()), lang).save(output)
    click.echo(f"Saved the counts of {counted(size, 'segment')} in {output}.", err=True)
