"""`textgauge demo`."""

import os
import sys
import tempfile
from itertools import chain, count
from pathlib import Path

import click

from textgauge.cli.job import Job
from textgauge.cli.output import emit, format_option, is_styled
from textgauge.errors import InputError
from textgauge.io.files import replacing
from textgauge.io.inputs import Inputs
from textgauge.report import tables
from textgauge.report.escaping import printable
from textgauge.report.writing import Targets
from textgauge.results import JSON_FORMAT, Column, Table
from textgauge.run.compare import views as compare_views
from textgauge.run.compare.comparison import findings_of as compared
from textgauge.run.explain import views as explain_views
from textgauge.run.explain.explained import findings_of as explained
from textgauge.run.run import Run, contents, summary_table

EXAMPLE = Path(__file__).parent.parent / "example"
_TITLE = "textgauge demo: three ways to describe a walk"
_STEM = "textgauge-demo"


@click.command()
@click.option("--output", "-o", metavar="FILE", help=f"The report; {_STEM}.html by default.")
@click.option(
    "--files",
    metavar="FOLDER",
    help="In place of the tour, copy the example's files to this new folder, to try commands on.",
)
@format_option
def demo(output: str | None, files: str | None, format: str) -> None:
    """Score, compare, explain and report a small bundled example, offline."""
    if files is None:
        _show(output, format)
    elif output is None:
        _copy(Path(files), format)
    else:
        raise InputError(
            "--files copies the example and writes no report. Leave out -o or --files."
        )


def _copy(folder: Path, format: str) -> None:
    if os.path.lexists(folder):
        raise InputError(f"{folder} exists. Give --files the name of a new folder.")
    sources = sorted(path for path in EXAMPLE.rglob("*") if path.is_file())
    copies = {folder / source.relative_to(EXAMPLE): source for source in sources}
    try:
        for copy, source in copies.items():
            copy.parent.mkdir(parents=True, exist_ok=True)
            with replacing(copy) as scratch:
                scratch.write_bytes(source.read_bytes())
    except OSError as error:
        raise InputError(f"Cannot make {folder}: {error.strerror}. Name another folder.") from error
    names = list(map(str, copies))
    emit(
        format,
        lambda: {"format": JSON_FORMAT, "warnings": [], "files": names},
        lambda _: [Table([Column("file")], [[name] for name in names])],
        screen=lambda: "".join(printable(name) + "\n" for name in names),
    )


def _show(output: str | None, format: str) -> None:
    path = _default_path() if output is None else Path(output)
    Targets(path)
    if not _is_free(path):
        raise InputError(f"{path} exists, and is not the demo's report. Name another file.")
    inputs = Inputs(
        hypotheses=(str(EXAMPLE / "outputs"),),
        references=tuple(sorted(map(str, EXAMPLE.glob("reference*.txt")))),
        tables=str(EXAMPLE / "tables.jsonl"),
    )
    run = Job(inputs, ["parent,bleu,chrf,ter,rougeL"]).run()
    run.report(path, title=_TITLE, by=())  # too few segments to slice
    emit(
        format,
        lambda: run.to_dict() | {"report": str(path)},
        lambda _: [summary_table(contents(run))],
        screen=lambda: _tour(run, path),
    )
    if format not in ("table", "json"):
        print(f"The report is {printable(str(path))}", file=sys.stderr)


def _tour(run: Run, report: Path) -> str:
    styled, findings = is_styled(), compared(run.compare())
    ranking, pairs, *_ = compare_views.for_screen(findings)
    method = Table([], [], notes=["* the top cluster.", compare_views.method(findings)])
    steps = {
        "textgauge score: three sets of outputs, each describing 24 walks from their tables": (
            tables.as_text([summary_table(contents(run))], styled=styled)
        ),
        "textgauge compare: are the differences real?": (
            tables.as_text([ranking, pairs, method], styled=styled)
        ),
        "textgauge explain: what went wrong?": (
            explain_views.as_text(explained(run.explain(worst=1)), styled=styled)
        ),
        "textgauge report: all of it in one file, to open in a browser": (
            printable(str(report.resolve())) + "\n"
        ),
    }
    heading = "\x1b[1;7m {}. {} \x1b[0m" if styled else "== {}. {}"
    return "\n".join(
        f"{heading.format(number, title)}\n\n{body}"
        for number, (title, body) in enumerate(steps.items(), start=1)
    )


def _default_path() -> Path:
    """The first name that is not someone's file; in a scratch folder if this one is read-only."""
    folder = Path() if os.access(".", os.W_OK) else Path(tempfile.mkdtemp(prefix="textgauge-"))
    stems = chain([_STEM], (f"{_STEM}-{number}" for number in count(2)))
    return next(filter(_is_free, (folder / f"{stem}.html" for stem in stems)))


def _is_free(path: Path) -> bool:
    """Whether there is nothing at the path, or only the report of an earlier demo."""
    try:
        with path.open("rb") as file:
            start = file.read(2048)
    except OSError:
        return not os.path.lexists(path)
    return b'content="textgauge ' in start and f"<title>{_TITLE}</title>".encode() in start
