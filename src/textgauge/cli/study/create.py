"""`textgauge study create`."""

import shlex
from typing import Any, get_args

import click
from click.core import ParameterSource

from textgauge.cli.inputs import input_options
from textgauge.cli.job import Job, check_targets
from textgauge.cli.output import emit, format_option
from textgauge.errors import InputError, counted, listed, quoted
from textgauge.io.inputs import Inputs, read_inputs
from textgauge.io.run_files import is_run
from textgauge.results import JSON_FORMAT, Column, Table
from textgauge.run.notices import announce
from textgauge.run.run import contents
from textgauge.run.sampling import SEED
from textgauge.study.judgements import ServedProtocol
from textgauge.study.store.location import check_unused


def _questions(_: click.Context, __: click.Parameter, given: tuple[str, ...]) -> dict[str, str]:
    questions: dict[str, str] = {}
    for item in given:
        names, _equals, wording = item.partition("=")
        for name in map(str.strip, [names] if wording else names.split(",")):
            if name in questions:
                raise InputError(f"The question {quoted(name)} is given twice. Give it once.")
            questions[name] = wording
    return questions


def _parts(_: click.Context, __: click.Parameter, given: str | None) -> list[str] | None:
    if given is None:
        return None
    return [part for part in dict.fromkeys(given.replace(",", " ").split()) if part != "none"]


@click.command()
@click.option(
    "--output",
    "-o",
    metavar="FILE",
    default="study.toml",
    show_default=True,
    help="The study file to write.",
)
@click.option(
    "--protocol",
    type=click.Choice(get_args(ServedProtocol), case_sensitive=False),
    default="likert",
    show_default=True,
    help="How raters answer.",
)
@click.option(
    "--question",
    "-q",
    "questions",
    metavar="NAME[=WORDING]",
    multiple=True,
    callback=_questions,
    help="quality (the default), fluency, coherence, factuality, common_sense, style, "
    "grammaticality, typicality, redundancy, or your own. Repeat it, or use commas, for more.",
)
@click.option(
    "--items",
    type=click.IntRange(1),
    metavar="N",
    default=100,
    show_default=True,
    help="Segments to sample.",
)
@click.option(
    "--system",
    "systems",
    metavar="NAME",
    multiple=True,
    help="Rate only this system. Repeat it for more.",
)
@click.option(
    "--human/--no-human",
    default=None,
    help="Rate the first reference as a hidden system. By default only for typicality.",
)
@click.option(
    "--show",
    metavar="PARTS",
    callback=_parts,
    help="What raters see beside the output: source,table,context,references, or none.",
)
@click.option(
    "--raters-per-item",
    "-k",
    type=click.IntRange(1),
    metavar="N",
    default=3,
    show_default=True,
    help="Raters for each output or comparison.",
)
@click.option(
    "--raters",
    "links",
    type=click.IntRange(0),
    metavar="N",
    help="Personal links. By default as many as -k, or none with --crowd.",
)
@click.option(
    "--per-rater",
    type=click.IntRange(0),
    metavar="N",
    help="The most items for one rater. By default no limit, or 40 with --crowd.",
)
@click.option("--crowd", is_flag=True, help="Make a shared link, for Prolific or MTurk.")
@click.option(
    "--completion-code",
    metavar="CODE",
    default="",
    help="The code that workers get at the end. It implies --crowd.",
)
@click.option(
    "--checks/--no-checks",
    default=True,
    help="Mix in attention checks, degraded controls and repeats, as by default.",
)
@click.option(
    "--title", metavar="TEXT", default="Rate these texts", help="What raters see the study called."
)
@click.option("--lang", "language", metavar="CODE", help="The language of the outputs.")
@click.option("--seed", default=SEED, show_default=True, help="The seed of the sample.")
@format_option
@input_options
def create(inputs: Inputs, output: str, format: str, **wishes: Any) -> None:
    """Sample outputs for people to rate, and write a study file.

    Takes a saved run, or the inputs of `score`; references are optional. Edit the file if you
    like, and then run `textgauge study serve` on it.
    """
    from textgauge.study.design.draft import Wishes, draft_study
    from textgauge.study.design.file import save_study
    from textgauge.study.design.summary import summary

    check_unused(output)
    check_targets(inputs, output)
    saved = any(map(is_run, inputs.hypotheses))
    corpora = contents(Job(inputs).run()).corpora if saved else read_inputs(inputs, scored=False)
    warnings = [] if saved else [warning for corpus in corpora for warning in corpus.warnings]
    study = draft_study(corpora, Wishes(**wishes), warnings)
    asked = click.get_current_context().get_parameter_source("items") != ParameterSource.DEFAULT
    if asked and len(study.items) < wishes["items"]:
        warnings.append(
            f"--items is {wishes['items']}, but only {counted(len(study.items), 'segment')} can be "
            "rated, so the study holds them all."
        )
    save_study(study, output)
    facts = summary(study)
    data = {"format": JSON_FORMAT, "study": output, **facts, "warnings": announce(warnings)}
    emit(format, lambda: data, lambda _: [_table(output, facts)])


def _table(path: str, facts: dict[str, Any]) -> Table:
    rows = [
        [name.replace("_", " "), listed(fact) or "none" if isinstance(fact, list) else str(fact)]
        for name, fact in facts.items()
    ]
    then = f"Next: textgauge study serve {shlex.quote(path)}"
    return Table([Column("study"), Column(path)], rows, notes=[then])
