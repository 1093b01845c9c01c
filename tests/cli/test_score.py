import csv
import io
import os
import subprocess
import sys

import pytest

import textgauge as tg
from textgauge.io.names import system_names

A = ["the ferry left the harbour at dawn", "rain fell on the hills last night"]
B = ["a ferry left the port before dawn", "rain fell on hills all night"]
REFERENCE = ["the ferry left the harbour before dawn", "rain fell on the hills all night"]


@pytest.fixture
def files(write):
    return write("z.txt", A), write("b.txt", B), "-r", write("reference.txt", REFERENCE)


def test_json_holds_what_the_library_returns(cli, files):
    printed = cli("score", *files, "--segments", "--format", "json").json
    assert printed == tg.evaluate({"z": A, "b": B}, REFERENCE).to_dict(segments=True)
    assert (printed["format"], printed["warnings"]) == (1, [])
    assert [system["name"] for system in printed["systems"]] == ["z", "b"]
    scores = printed["systems"][0]["scores"]
    assert list(scores) == ["bleu", "chrf", "rougeL"]
    assert scores["bleu"]["score"] == pytest.approx(64.3459, abs=1e-4)
    assert len(scores["bleu"]["segments"]) == 2
    assert '"segments"' not in cli("score", *files, "--format", "json").out


def test_the_table_has_names_scores_and_signatures(cli, files):
    printed = cli("score", *files, "-m", "bleu", "-m", "ter").out
    assert printed.splitlines()[0].split() == ["system", "bleu", "↑", "ter", "↓"]
    assert printed.splitlines()[2].split() == ["z", "64.346", "14.286"]
    assert tg.metric("ter").signature in printed


def test_csv_is_not_rounded(cli, files):
    printed = cli("score", *files, "-m", "chrf", "--segments", "--format", "csv").out
    rows = list(csv.DictReader(io.StringIO(printed)))
    expected = tg.score(A, REFERENCE, "chrf")["chrf"]
    assert [float(row["chrf"]) for row in rows if row["system"] == "z"] == expected.segments
    assert [row["segment"] for row in rows] == ["1", "2", "1", "2"]
    assert rows[0]["chrf signature"] == expected.signature


@pytest.mark.parametrize(
    ("format", "name", "expected"),
    [
        ("csv", "=SUM(A1)", "\n'=SUM(A1),64.34"),
        ("markdown", "a|*b*<i>_", r"| a\|\*b\*\<i\>\_ | 64.35 |"),
        ("latex", r"[a_b&\x%", r"{[}a\_b\&\textbackslash{}x\% & 64.35 \\"),
        ("table", "[red]\x1b[2J", r"[red]\x1b[2J  64.346"),
    ],
)
def test_a_systems_name_stays_text(cli, write, format, name, expected):
    arguments = write(f"{name}.txt", A), "-r", write("reference.txt", REFERENCE)
    assert expected in cli("score", *arguments, "-m", "bleu", "--format", format).out


def test_warnings_go_to_standard_error_and_into_json(cli, write):
    done = cli("score", write("a", [A[0], ""]), "-r", write("r", REFERENCE), "--format", "json")
    (warning,) = done.json["warnings"]
    assert done.err == f"warning: {warning}\n"


@pytest.mark.parametrize(
    ("content", "parts"),
    [
        (A[:1], ["a.txt has 1 line", "reference.txt has 2"]),
        ([*A, ""], ["3 lines", "has 2", "blank"]),
        (b"", ["a.txt is empty"]),
    ],
)
def test_a_bad_file_is_named(cli, write, content, parts):
    message = cli("score", write("a.txt", content), "-r", write("reference.txt", REFERENCE)).refusal
    assert [part for part in parts if part not in message] == []


def test_the_input_flags_reach_the_reader(cli, files, write):
    outputs = write("z.dat", "n;mine;team\n2;{1};é\n1;{0};é\n".format(*A).encode("cp437"))
    references = write("r.dat", ["n\ttheirs", f"1\t{REFERENCE[0]}", f"2\t{REFERENCE[1]}", "3\tx"])
    three = write("three", ["a[b]"] * 3)
    printed = cli(
        *("score", outputs, "-r", references, "--key", "N", "--subset", "--encoding", "cp437"),
        *("--hypothesis-field", "mine", "--reference-field", "theirs", "--field", "system=team"),
        *("--input-format", "csv", "--reference-format", "tsv", "--tag", f"domain={three}"),
        *("--source", three, "--tables", three, "--documents", three, "-f", "json"),
    ).json
    assert printed["systems"] == [{"name": "é", "scores": tg.score(A, REFERENCE).to_dict()}]
    assert "NAME=FILE" in cli("score", *files, "--tag", "domain").refusal
    assert "no role 'src'" in cli("score", *files, "--field", "src=x").refusal
    assert "plain lines" in cli("score", *files, "--key", "id").refusal


def test_other_mistakes(cli, files):
    assert "missing.txt" in cli("score", "missing.txt", *files).refusal
    assert "given twice" in cli("score", files[0], *files).refusal
    assert "Give -r FILE" in cli("score", files[0]).refusal
    assert "Did you mean 'bleu'" in cli("score", *files, "-m", "blue").refusal
    assert "threads" in cli("score", *files, "--threads", "0").refusal
    assert cli("score", *files, "--format", "pdf").status == 2


@pytest.mark.parametrize(
    ("paths", "names"),
    [
        (["t.de-en.hyp.Online-A.en", "t.de-en.hyp.Online-B.en"], ["Online-A", "Online-B"]),
        (["x/temp0.5.txt", "x/temp0.7.txt"], ["temp0.5", "temp0.7"]),
        (["a/out/hyp.txt", "b/out/hyp.txt"], ["a", "b"]),
        (["a.txt", "a.csv"], ["a.txt", "a.csv"]),
        (["model.txt", "model.big.txt"], ["model", "model.big"]),
    ],
)
def test_short_names(paths, names):
    assert system_names(paths) == names


def test_wmt22(cli, data):
    folder = data / "wmt22-de-en"
    reference = next(folder.glob("references/*ref.A.en"))
    done = cli(
        "score", *folder.glob("system-outputs/*"), "-r", reference, "-m", "bleu,chrf,ter,rougeL"
    )
    assert ["Online-W", "32.558"] in [line.split()[:2] for line in done.out.splitlines()]
    assert done.err == ""


@pytest.mark.skipif(os.name != "posix", reason="needs a pseudo-terminal")
def test_a_terminal_gets_a_progress_bar_on_long_work(files):
    program = (
        "from textgauge.engine import progress; progress._PATIENCE = -1;"
        "from textgauge.cli import main; main()"
    )
    ours, theirs = os.openpty()
    # These two take a pass each, and a bar shows only while there is work left.
    command = [sys.executable, "-c", program, "score", *files, "-m", "bleu,chrf:normalize=NFC"]
    done = subprocess.run(
        command, stdout=subprocess.PIPE, stderr=theirs, env=os.environ | {"TERM": "xterm"}
    )
    os.close(theirs)
    assert b"Scoring" in os.read(ours, 4096)
    assert b"Scoring" not in done.stdout
    os.close(ours)
