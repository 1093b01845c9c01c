"""Large inputs take another way through memory, and must give the same answers."""

import csv
import errno
import gzip
import io
import json
import random
import tempfile
import tracemalloc
import zipfile

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import textgauge as tg
from tests.support.spooling import tiny_chunks
from textgauge import spill, spool
from textgauge.engine import measuring
from textgauge.io import content
from textgauge.io.inputs import Inputs, read_inputs
from textgauge.report import files

WORDS = [
    "the",
    "a",
    "rain",
    "snow",
    "fell",
    "on",
    "hills",
    "all",
    "night",
    ",",
    ".",
    "über",
    "渡轮",
    "it's",
    "3.5",
]


def sentences(seed, size=30):
    rng = random.Random(seed)
    return [" ".join(rng.choices(WORDS, k=rng.randint(1, 9))) for _ in range(size)]


def both_ways(cli, *arguments):
    held = cli(*arguments)
    with tiny_chunks():
        streamed = cli(*arguments)
    assert (streamed.status, streamed.out, streamed.err) == (held.status, held.out, held.err)
    return held


@pytest.fixture
def inputs(write):
    first, shifted = sentences(1), [*sentences(3)[1:], ""]
    return (
        *(
            write("a.txt", first),
            write("b.gz", gzip.compress("\r\n".join([*shifted, ""]).encode())),
        ),
        *("-r", write("r1.txt", sentences(3)), "-r", write("r2.txt", ["", *sentences(4)[1:]])),
        *("--source", write("s.txt", sentences(5))),
        *("--tables", write("t.txt", [f"name[{word}], area[hills]" for word in WORDS * 2])),
    )


@pytest.mark.parametrize("format", ["json", "table", "csv", "markdown", "latex"])
def test_every_format_is_the_same(cli, inputs, format):
    printed = both_ways(cli, "score", *inputs, "--segments", "--format", format)
    assert printed.status == 0
    assert "shifted by 1 line" in printed.err


def test_json_in_pieces_is_laid_out_as_a_whole(cli, write):
    rows = [{"id": f"s{n}", "output": "a b", "reference": "a c"} for n in range(1500)]
    out = cli("score", write("a.jsonl", rows), "--segments", "-f", "json").out
    assert out == json.dumps(json.loads(out), indent=2) + "\n"


@pytest.mark.parametrize(
    "metrics",
    ["cider,nist,parent,sari", "ter,wer,rougeLsum:sentences=tags,chrf++:normalize=NFD", "distinct"],
)
def test_fitted_and_other_metrics_are_the_same(cli, inputs, metrics):
    assert both_ways(cli, "score", *inputs, "-m", metrics, "--segments", "-f", "json").status == 0


def test_a_comparison_is_the_same(cli, inputs):
    assert both_ways(cli, "compare", *inputs, "--by", "length", "--samples", "200").status == 0


def test_saved_runs_and_exports_are_the_same(cli, inputs, tmp_path):
    def written():
        run, table = tmp_path / "run.tg", tmp_path / "scores.csv"
        assert cli("score", *inputs, "--segments", "-o", run, "--export", table).status == 0
        with zipfile.ZipFile(run) as archive:
            return table.read_bytes(), {name: archive.read(name) for name in archive.namelist()}

    with tiny_chunks():
        streamed = written()
    assert streamed == written()
    for flags in ((), ("-m", "bleu,nist")):
        assert both_ways(cli, "score", tmp_path / "run.tg", "--segments", *flags).status == 0


CELLS = st.sampled_from(
    [
        *("rain fell", "é 渡", "", "NA", "a,b", 'say "hi"', "'it''s'", "x\ny", "\r", "7"),
        *("['a', 'b']", "<t> a </t>", "Average", "\ufeff", "\0"),
    ]
)
FIELDS = st.lists(
    st.sampled_from(["id", "system", "ref2", "source", "doc_id", "ratings", "domain"]), unique=True
)


@st.composite
def damaged_files(draw):
    names = ["output", "reference", *draw(FIELDS)]
    rows = draw(st.lists(st.tuples(*[CELLS] * len(names)), min_size=1, max_size=8))
    rows = [
        [str(n) if f == "id" else c for f, c in zip(names, row, strict=True)]
        for n, row in enumerate(rows)
    ]
    suffix = draw(st.sampled_from(["txt", "csv", "tsv", "jsonl", "json"]))
    records = [dict(zip(names, row, strict=True)) for row in rows]
    if suffix == "txt":
        text = draw(st.sampled_from(["\n", "\r\n"])).join(row[0] for row in rows)
    elif suffix == "jsonl":
        text = "\n".join(json.dumps(record, ensure_ascii=False) for record in records)
    elif suffix == "json":
        text = json.dumps(records, indent=1)
    else:
        table = io.StringIO()
        csv.writer(table, delimiter="," if suffix == "csv" else "\t").writerows([names, *rows])
        text = table.getvalue()
    saved = text.encode(draw(st.sampled_from(["utf-8", "utf-8", "utf-8-sig", "utf-16"])))
    at = draw(st.integers(0, len(saved)))
    harm = draw(st.sampled_from([b"", b"", b"", b"\xe9", b'"', b"\n", b"{"]))
    return suffix, saved[:at] + harm + saved[at:]


@settings(max_examples=150, deadline=None)
@given(damaged_files(), st.integers(2, 40))
def test_a_file_reads_the_same_wherever_its_blocks_end(tmp_path_factory, file, block_bytes):
    path = tmp_path_factory.getbasetemp() / f"blocks.{file[0]}"
    path.write_bytes(file[1])

    def outcome():
        try:
            corpora = read_inputs(Inputs(hypotheses=(str(path),)), spooled=True)
        except tg.InputError as error:
            return str(error)
        corpora = [corpus.select(slice(0, len(corpus))) for corpus in corpora]
        return [vars(c) | {"references": c.references and list(c.references)} for c in corpora]

    with tiny_chunks(block_bytes):
        streamed = outcome()
    assert streamed == outcome()


def test_a_short_file_is_refused_before_any_scoring(cli, write, monkeypatch):
    monkeypatch.setattr(measuring, "chunk_statistics", None)
    files = write("a.txt", sentences(1, 29)), "-r", write("r.txt", sentences(2))
    assert "has 29 lines but" in both_ways(cli, "score", *files).refusal


def test_a_file_that_changes_while_it_is_read_is_refused(write):
    path = write("a.txt", sentences(1))
    with tiny_chunks():
        blocks = content._blocks(path, whole=False)
        path.write_text("other\n" * 1000)
        with pytest.raises(tg.InputError, match="changed while it was being read"):
            list(blocks)


def test_a_full_disk_names_the_folder(cli, inputs, monkeypatch):
    def fail(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(tempfile.SpooledTemporaryFile, "write", fail)
    with tiny_chunks():
        finished = cli("score", *inputs)
    assert (finished.status, finished.out) == (1, "")
    assert "TMPDIR" in finished.err


def test_a_sheet_is_not_cut_short(cli, inputs, tmp_path, monkeypatch):
    run, export = tmp_path / "run.tg", ("--export", tmp_path / "a.xlsx")
    monkeypatch.setattr(files, "MOST_SHEET_ROWS", 59)
    assert cli("score", *inputs, *export, "-o", run).status == 0
    monkeypatch.setattr(measuring, "chunk_statistics", None)
    for scored in (inputs, (run, "-m", "ter")):
        refusal = cli("score", *scored, "--segments", *export).refusal
        assert "60 rows, over the limit of 59" in refusal


def test_commands_that_hold_their_inputs_spool_nothing(cli, inputs, tmp_path, monkeypatch):
    monkeypatch.setattr(spool.Spooled, "_write", None)
    outputs, references = inputs[:2], inputs[2:4]
    for command in (
        ("explain", *inputs, "--worst", 1),
        ("rerank", *outputs, "-m", "chrf"),
        ("fit", "nist", *references, "-o", tmp_path / "counts"),
    ):
        assert both_ways(cli, *command).status == 0


def test_a_wide_file_is_not_read_once_for_each_field(cli, write, monkeypatch):
    def passes(fields):
        row = {"output": "a b", "reference": "a c"} | {f"t{n}": "x" for n in range(fields)}
        path, blocks, whole = write("a.jsonl", [json.dumps(row)] * 5), spool.Spooled.blocks, []

        def counting(self):
            whole.append(self[:1] == (row,))
            return blocks(self)

        with tiny_chunks(), monkeypatch.context() as patch:
            patch.setattr(spool.Spooled, "blocks", counting)
            assert cli("score", path, "-m", "bleu").status == 0
        return sum(whole)

    assert 0 < passes(2) == passes(100) == passes(200) - 1


def test_many_large_columns_do_not_run_out_of_open_files(cli, write, monkeypatch):
    resource = pytest.importorskip("resource")
    rows = [
        json.dumps({"id": n, "system": f"s{k}", "output": "a b", "reference": "a c"})
        for n in range(2)
        for k in range(150)
    ]
    monkeypatch.setattr(spool, "_SMALL", 1)
    limits = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (256, limits[1]))
    try:
        assert both_ways(cli, "score", write("a.jsonl", rows), "-m", "bleu").status == 0
    finally:
        resource.setrlimit(resource.RLIMIT_NOFILE, limits)


def test_a_spilled_run_outlives_its_file(cli, inputs, tmp_path):
    path = tmp_path / "run.tg"
    expected = cli("score", *inputs, "--segments", "-f", "json", "-o", path).json
    with tiny_chunks():
        run = tg.load(path)
    path.write_bytes(b"\0" * path.stat().st_size)
    assert run.to_dict(segments=True) == expected
    run.save(path)
    assert tg.load(path).to_dict(segments=True) == expected


@pytest.mark.parametrize("suffix", ["txt", "jsonl", "csv"])
def test_the_texts_are_never_in_memory_together(cli, write, tmp_path, monkeypatch, suffix):
    texts = [f"{n} {'rainfall on the hillsides ' * 300}" for n in range(600)]
    lines = {
        "txt": texts,
        "jsonl": [json.dumps({"id": n, "output": text}) for n, text in enumerate(texts)],
        "csv": ["id,output", *(f"{n},{text}" for n, text in enumerate(texts))],
    }
    command = (
        "score",
        write(f"a.{suffix}", lines[suffix]),
        "-r",
        write("r.txt", texts),
        "-m",
        "bleu",
    )
    monkeypatch.setattr(content, "_BLOCK", 20_000)
    monkeypatch.setattr(spool, "_BLOCK_BYTES", 20_000)
    monkeypatch.setattr(spool, "IN_MEMORY", 0)
    monkeypatch.setattr(spool, "_SMALL", 1)
    monkeypatch.setattr(spill, "IN_MEMORY", 0)
    monkeypatch.setattr(tg.Metric, "chunk_characters", 100_000)
    monkeypatch.setattr("textgauge.io.json_writing._AT_ONCE", 10)
    # Imports would count too.
    cli("score", write(f"b.{suffix}", lines[suffix][:2]), "-m", "repetition", "-o", tmp_path / "b")
    tracemalloc.start()
    try:
        assert cli(*command, "--segments", "-o", tmp_path / "run.tg").status == 0
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert peak < sum(map(len, texts))  # which is half of the two files
