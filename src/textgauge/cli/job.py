"""What every command that needs scores takes: a saved run, or inputs and metrics."""

import functools
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from textgauge.cli.cluster import cluster_option
from textgauge.cli.inputs import Command, input_options, with_options
from textgauge.corpus import Corpus
from textgauge.errors import InputError
from textgauge.io.files import check_writable
from textgauge.io.inputs import Inputs, read_inputs
from textgauge.io.run_files import is_run
from textgauge.metrics.specs import split_specs
from textgauge.run.api import choose_metrics, open_run, run_metrics, with_metrics
from textgauge.run.run import Run, contents
from textgauge.study.files.recognition import holds_judgements

if TYPE_CHECKING:
    from textgauge.study.judgements import Ratings


@dataclass(frozen=True)
class Job:
    inputs: Inputs
    metrics: Sequence[str] = ()
    protocol: str | None = None
    lang: str | None = None
    threads: int | None = None

    @functools.cached_property
    def study(self) -> "Ratings | None":
        """The ratings of HYP, if that is a study or an export of one."""
        if not any(map(holds_judgements, self.inputs.hypotheses)):
            return None
        from textgauge.study.loading import load_ratings

        paths = self.inputs.hypotheses
        if replace(self.inputs, rater_lists=False) != Inputs(hypotheses=paths):
            raise InputError(
                f"{paths[0]} is a study, which holds its own texts. Give it without flags that "
                "describe files, or write records with `textgauge study export` and give those."
            )
        return load_ratings(paths)

    def corpora(self, *, spooled: bool = False) -> list[Corpus]:
        if self.study is None:
            return read_inputs(self.inputs, spooled=spooled)
        from textgauge.study.corpora import corpora_of

        return corpora_of(self.study)

    def run(
        self,
        *,
        with_tables: str | None = None,
        spooled: bool = False,
        check: Callable[[Sequence[Corpus]], None] = lambda corpora: None,
    ) -> Run:
        """`with_tables` is the metric to use in place of all others if there are tables.

        With `spooled`, large texts stay on disk, which suits a command that reads them in order.
        `check` may refuse the corpora before they are scored.
        """
        saved = [path for path in self.inputs.hypotheses if is_run(path)]
        if not saved:
            chosen = choose_metrics(self.metrics or None, self.protocol, self.lang)
            corpora = self.corpora(spooled=spooled)
            check(corpora)
            if with_tables and _have_tables(corpora):
                chosen = choose_metrics(with_tables, None, self.lang)
            return run_metrics(corpora, chosen, self.threads, self.lang)
        if len(self.inputs.hypotheses) > 1 or self.inputs != Inputs(
            hypotheses=self.inputs.hypotheses
        ):
            raise InputError(
                f"{saved[0]} is a saved run, which holds its own texts. Give it alone, without "
                "other files or flags that describe files."
            )
        run = open_run(saved[0], spooled=spooled)
        scored = contents(run)
        check(scored.corpora)
        if self.metrics or self.protocol:
            specs = [spec for given in self.metrics for spec in split_specs(given)]
            return with_metrics(run, specs, self.protocol, self.lang, self.threads)
        if self.lang:
            raise InputError(f"{saved[0]} is scored already. To use --lang, name metrics with -m.")
        held = [metric.name for metric in scored.metrics.values()]
        if with_tables and with_tables not in held and _have_tables(scored.corpora):
            return with_metrics(run, [with_tables], None, None, self.threads)
        return run


def _have_tables(corpora: Sequence[Corpus]) -> bool:
    return all(corpus.tables and corpus.references for corpus in corpora)


def check_targets(inputs: Inputs, *paths: str | None) -> None:
    """Refuse, before the work is done, a file that cannot be written or that is an input."""
    sides = inputs.sides.values()
    given = [Path(path) for path in (*inputs.hypotheses, *inputs.references, *sides) if path]
    given += [
        file
        for folder in filter(Path.is_dir, given)
        for file in folder.iterdir()
        if file.suffix != ".html" and not is_run(str(file))
    ]
    targets = [path for path in paths if path is not None]
    for path in targets:
        check_writable(path)
        if Path(path).exists() and any(p.exists() and p.samefile(path) for p in given):
            raise InputError(f"{path} is one of the inputs. Write to another file.")
    if len({Path(path).resolve() for path in targets}) < len(targets):
        raise InputError(f"Two results would be written to {targets[-1]}. Give each its own file.")


lang_option = click.option(
    "--lang", metavar="CODE", help="The language of the outputs; it picks the tokeniser."
)

threads_option = click.option("--threads", type=int, metavar="N", help="All cores by default.")
_OPTIONS = (
    click.option(
        "--metric",
        "-m",
        "metrics",
        metavar="SPEC",
        multiple=True,
        help="A name, name:key=value,... or a signature. Repeat it, or use commas, for more. "
        "By default bleu,chrf,rougeL, or those of a saved run.",
    ),
    click.option(
        "--protocol", metavar="NAME", help="A field's metrics: wmt, e2e, webnlg, coco or cnndm."
    ),
    lang_option,
    threads_option,
)


def job_options(command: Command) -> Command:
    """Add the inputs and the choice of metrics to a command, which gets them as a `Job`, `job`."""

    @functools.wraps(command)
    def gather(*arguments: Any, **options: Any) -> None:
        names = ("inputs", "metrics", "protocol", "lang", "threads")
        command(*arguments, job=Job(*map(options.pop, names)), **options)

    wrapped = with_options(gather, (*_OPTIONS, cluster_option))
    return input_options(wrapped)
