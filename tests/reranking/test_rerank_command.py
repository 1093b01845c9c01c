"""`textgauge rerank`: every way to give the same candidates makes the same choice."""

import io
import json

import pytest

import textgauge as tg
from textgauge.io.generations import Generated, Output, write_generations

GROUPS = [
    ["it rained", "heavy rain fell", "heavy rain fell today"],
    ["the old ferry left", "a boat went", "the ferry left"],
]
NAMES = "abc"
EXPECTED = tg.rerank(GROUPS)
ROWS = [
    {"id": key, "system": name, "hypothesis": text}
    for key, own in zip("xy", GROUPS, strict=True)
    for name, text in zip(NAMES, own, strict=True)
]


def jsonl(rows, *dropped):
    return [json.dumps({k: v for k, v in row.items() if k not in dropped}) for row in rows]


def utilities(finished):
    return [segment["utilities"] for segment in finished.json["segments"]]


@pytest.fixture
def systems(write):
    return [write(f"{n}.txt", [own[k] for own in GROUPS]) for k, n in enumerate(NAMES)]


@pytest.fixture
def generations(tmp_path):
    found = [
        Generated(
            id=str(i + 1),
            source=f"prompt {i}",
            outputs=tuple(
                Output(text, -3.0 * k, 2, True, 1.0 + 9 * k) for k, text in enumerate(own)
            ),
        )
        for i, own in enumerate(GROUPS)
    ]
    write_generations(tmp_path / "samples.jsonl", found, {"model": "tiny"})
    return tmp_path / "samples.jsonl", [one.outputs for one in found]


def test_systems_files(cli, systems):
    assert cli("rerank", *systems).out.splitlines() == EXPECTED.texts
    found = cli("rerank", *systems, "-f", "json").json
    assert [s["origin"] for s in found["segments"]] == [NAMES[k] for k in EXPECTED.indices]
    assert (found["warnings"], list(found["signatures"])) == ([], ["chrf"])
    assert cli("rerank", *systems, "-f", "csv").out.startswith("id,text,index,origin,utility")


@pytest.mark.parametrize(
    ("name", "lines", "flags"),
    [
        ("all.txt", [text for own in GROUPS for text in own], ["-n", 3]),
        ("rows.jsonl", jsonl(ROWS), []),
        ("sorted.jsonl", jsonl(sorted(ROWS, key=lambda row: row["system"])), []),
        ("samples.jsonl", jsonl(ROWS, "system"), []),
        ("keyless.jsonl", jsonl(ROWS, "id"), []),
        ("bare.jsonl", jsonl(ROWS, "id", "system"), ["-n", 3]),
        ("rated.jsonl", jsonl(row | {"references": ["it rained"]} for row in ROWS), []),
        ("lists.jsonl", jsonl({"candidates": own} for own in GROUPS), []),
        ("lists.json", [json.dumps(GROUPS)], []),
        ("long.csv", ["id,system,output", *(",".join(row.values()) for row in ROWS)], []),
        ("wide.csv", ["a,b,c", *map(",".join, GROUPS)], [f"--hypothesis-field={n}" for n in NAMES]),
    ],
)
def test_layouts(cli, write, name, lines, flags):
    assert utilities(cli("rerank", write(name, lines), *flags, "-f", "json")) == EXPECTED.utilities


@pytest.mark.parametrize("weights", ["uniform", "probability", "importance"])
def test_what_generate_wrote(cli, generations, weights):
    path, outputs = generations
    found = cli("rerank", path, "--weights", weights, "-f", "json")
    assert utilities(found) == tg.rerank(outputs, weights=weights).utilities
    assert not found.err


def test_what_generate_prints_through_a_pipe(cli, generations, monkeypatch):
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(generations[0].read_bytes())))
    assert cli("rerank", "-").out.splitlines() == EXPECTED.texts


def test_log_probabilities_in_records(cli, write, generations):
    rows = jsonl({"candidates": own, "logprobs": [0, -3, -6]} for own in GROUPS)
    found = cli("rerank", write("a.jsonl", rows), "--weights", "probability", "-f", "json")
    assert utilities(found) == tg.rerank(generations[1], weights="probability").utilities


def test_a_mix_with_sources_and_pseudo_references(cli, write, systems):
    judges, sources = [["rain fell", "it fell"], ["a boat left", "a boat"]], ["wet day", "no ferry"]
    files = write("p.txt", [*judges[0], *judges[1]]), write("s.txt", sources)
    flags = "--pseudo-references", files[0], "--source", files[1], "--mix", "1,0.5"
    found = cli("rerank", *systems, "-m", "sari,ter", *flags, "-f", "json")
    mix = {"sari": 1, "ter": 0.5}
    assert (
        utilities(found)
        == tg.rerank(GROUPS, mix, pseudo_references=judges, sources=sources).utilities
    )


@pytest.mark.parametrize("name", ["chosen.txt", "chosen.jsonl"])
def test_score_reads_the_output(cli, write, systems, tmp_path, name):
    assert "chosen from" in cli("rerank", *systems, "-o", tmp_path / name).out
    scored = cli(
        "score", tmp_path / name, "-r", write("r.txt", EXPECTED.texts), "-m", "ter", "-f", "json"
    )
    assert scored.json["systems"][0]["scores"]["ter"]["score"] == 0


def test_references_give_the_order_and_the_tables_but_no_vote(cli, write, tmp_path):
    references = write("test.csv", ["mr,ref", "name[Mill],The Mill", "name[Eagle],The Mill"])
    rows = [f"name[{n}],The {said}" for n in ("Eagle", "Mill") for said in ("Eagle", "Mill", "x")]
    chosen, flags = tmp_path / "chosen.jsonl", ("-r", references, "--key", "mr", "-m", "slot_error")
    found = cli("rerank", write("a.csv", ["mr,output", *rows]), *flags, "-o", chosen, "-f", "json")
    assert [segment["text"] for segment in found.json["segments"]] == ["The Mill", "The Eagle"]
    assert "--pseudo-references" in found.err
    scored = cli("score", chosen, *flags, "-f", "json").json
    assert scored["systems"][0]["scores"]["slot_error"]["score"] == 0


def test_a_system_may_lack_segments(cli, write):
    files = (
        write("all.jsonl", jsonl(ROWS)),
        write("d.jsonl", jsonl([{"id": "y", "output": "gone"}])),
    )
    found = cli("rerank", *files, "-f", "json")
    assert list(map(len, utilities(found))) == [3, 4]
    assert "only 1 of 2 segments" in found.err


def test_line_breaks_never_shift_the_lines(cli, write, tmp_path):
    path = write("a.jsonl", jsonl([{"candidates": ["one\ntwo", "one\ntwo", "x"]}]))
    found = cli("rerank", path)
    assert (found.out, "line breaks" in found.err) == ("one two\n", True)
    cli("rerank", path, "-o", tmp_path / "b.jsonl")
    assert json.loads((tmp_path / "b.jsonl").read_text())["hypothesis"] == "one\ntwo"


def test_refusals(cli, write, systems, tmp_path):
    for arguments, message in [
        ([systems[0]], "nothing to choose"),
        ([systems[0], "-n", 3], "not 3 for each segment"),
        ([*systems, write("short.txt", ["x"])], "has 1 line"),
        ([*systems, "--pseudo-references", write("p.txt", ["x"] * 3)], "has 3 lines"),
        ([*systems, "--mix", "1,2"], "for 1 metric"),
        ([*systems, "--mix", "-1"], "above 0"),
        ([*systems, "--weights", "probability"], "log-probability"),
        ([*systems, "-o", systems[0]], "one of the inputs"),
        ([*systems, "-o", tmp_path / "out.csv"], ".jsonl for records"),
        ([write("a.jsonl", jsonl([{"candidates": ["a", "b"]}, {"candidates": []}]))], "segment 2"),
    ]:
        assert message in cli("rerank", *arguments).refusal


def test_a_metric_cannot_have_two_weights(cli, systems):
    assert "names a metric twice" in cli("rerank", *systems, "-m", "chrf,chrf", "--mix", "1,2").err
