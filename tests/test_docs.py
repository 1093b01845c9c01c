"""The manual is true: its examples run, its commands exist, and its links lead somewhere."""

import doctest
import os
import re
import subprocess
import tomllib

import click
import pytest

from tests.support.manual import PAGES, ROOT, calls
from textgauge.cli import app
from textgauge.generation.grid import grid
from textgauge.metrics.options import options_of
from textgauge.metrics.protocols import PROTOCOLS
from textgauge.metrics.registry import metric_class, names, resolve

EXAMPLE = ROOT / "docs/example.md"
#: The pages that tell the reader to work in a copy of the bundled example.
WALKS = [page for page in PAGES.values() if page.path == EXAMPLE or (EXAMPLE, "") in page.links]
#: Options that many metrics share, and that scoring.md or the table of tokenisers explains.
EXPLAINED_ONCE = {"normalize", "revision", "spm_model"}


def each(pages):
    return pytest.mark.parametrize("page", list(pages), ids=lambda page: page.name)


@pytest.fixture(autouse=True)
def _in_a_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@each(page for page in PAGES.values() if page.blocks("python"))
def test_python_examples_run_in_order(page):
    scope = {"__name__": "__main__"}
    for example in page.blocks("python"):
        exec(compile(example, page.name, "exec"), scope)
    assert scope.keys() - {"__name__", "__builtins__"}


def parse(arguments):
    """Does all that the command line does before it reads a file."""
    command, words = app, list(arguments)
    while isinstance(command, click.Group) and words:
        group, name = command, words.pop(0)
        if (command := group.get_command(click.Context(group), name)) is None:
            raise click.UsageError(f"There is no command {name}.")
    values = command.make_context("textgauge", words).params
    for option in command.params:
        if not (value := values.get(option.name)):
            continue
        if "--decode" in option.opts:
            grid(value)
        elif option.metavar == "SPEC":
            resolve(value)
        elif option.name == "protocol" and option.metavar == "NAME" and value not in PROTOCOLS:
            raise click.UsageError(f"There is no protocol {value}.")


def faults(arguments):
    try:
        parse(arguments)
    except click.exceptions.Exit:  # --help
        return []
    except (click.UsageError, ValueError) as error:
        return [f"textgauge {' '.join(arguments)}: {error}"]
    return []


@each(page for page in PAGES.values() if page.commands)
def test_commands_are_those_of_the_command_line(page):
    assert [fault for arguments in page.commands for fault in faults(arguments)] == []


@pytest.mark.parametrize(
    "line",
    [
        "scores a.txt",
        "study serves study.toml",
        "score a.txt --references b.txt",
        "score a.txt -m blue",
        "score a.txt -m bleu:lower_case_it=true",
        "score a.txt --protocol wtm",
        "generate model a.txt --decode beam:colour=4",
    ],
)
def test_a_wrong_command_would_be_noticed(line):
    assert faults(line.split())


def printed_by(line, cli):
    """Its warnings and then its results, without its progress, which depends on the clock."""
    (program, *arguments), *piped = calls(line)
    if program == "cd":
        os.chdir(*arguments)
        return ""
    if program != "textgauge" or piped:
        return subprocess.check_output(line, shell=True, encoding="utf-8")
    done = cli(*arguments)
    assert done.status == 0, f"{line}\n{done.err}"
    return "".join(re.findall(r"^warning: .*\n", done.err, re.M)) + done.out


@each(WALKS)
def test_walk_throughs_print_what_they_show(page, cli):
    """In the output that a page shows, "..." stands for any text."""
    assert page.session
    if page.path != EXAMPLE:
        cli("demo", "--files", "example")
        os.chdir("example")
    for line, shown in page.session:
        printed = printed_by(line, cli)
        if not doctest.OutputChecker().check_output(shown, printed, doctest.ELLIPSIS):
            assert printed == shown, line


@each(PAGES.values())
def test_links_lead_to_a_file_and_a_heading(page):
    assert [file for file, _ in page.links if not file.exists()] == []
    anchored = [(file, anchor) for file, anchor in page.links if anchor]
    assert [(file, anchor) for file, anchor in anchored if anchor not in PAGES[file].anchors] == []


def test_the_readme_lists_every_page():
    readme, *pages = PAGES
    assert set(pages) - {file for file, _ in PAGES[readme].links} == set()


@pytest.mark.parametrize("name", names())
def test_the_readme_leads_to_a_full_reference_of_each_metric(name):
    """Another name of its class will do, as `bleu` does for `bleu2`."""
    _, kind = metric_class(name)
    links = re.findall(r"\[(`[^]]*)\]\((docs/metrics/.*?)\)", PAGES[ROOT / "README.md"].text)
    (page,) = {
        PAGES[ROOT / file]
        for label, file in links
        if any(metric_class(other)[1] is kind for other in re.findall("`(.*?)`", label))
    }
    assert {"limits", "parity", "citation"} <= page.anchors
    named = set(re.findall(r"\w+", " ".join(re.findall("`(.*?)`", page.prose))))
    assert options_of(kind).keys() - named - EXPLAINED_ONCE == set()


def test_the_table_of_layers_is_the_one_that_is_enforced():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))
    enforced = project["tool"]["importlinter"]["contracts"][0]["layers"]
    table = PAGES[ROOT / "docs/development.md"].text.split("| Layer |")[1].split("\n\n")[0]
    rows = re.findall(r"^\| (`.*?) \|", table, re.M)
    assert [re.findall(r"\w+", row) for row in rows] == [layer.split(" | ") for layer in enforced]
