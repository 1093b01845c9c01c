"""What `generate` reads, and what the other commands make of what it writes."""

import io
import json
import os
from pathlib import Path

import pytest

import textgauge as tg
from tests.support.generators import TINY_BART, TINY_CAUSAL
from textgauge.io.generations import Output, parse_generations
from textgauge.io.options import Inputs
from textgauge.io.prompts import read_prompts

FORMAT_1 = Path(__file__).with_name("format-1.jsonl")
FIRST = [" the river\nrose fast", "", " à bientôt"]
REFERENCES = ["the river rose", "nothing at all", "à bientôt"]


def read_generations(path):
    return parse_generations([path.read_bytes()], path.name)


def generate(cli, inputs, *flags, model=TINY_CAUSAL):
    return cli("generate", os.fspath(model), inputs, "--max-new-tokens", 6, "--threads", 1, *flags)


def chrf(finished):
    return finished.json["systems"][0]["scores"]["chrf"]["segments"]


def test_the_first_format_opens():
    first, second, _ = read_generations(FORMAT_1)
    assert (first.id, first.source, len(first.outputs)) == ("1", "After the storm,", 2)
    assert second.outputs == (Output("", -4.5, 1, True),)


@pytest.mark.parametrize("name", ["out.jsonl", "out.json", "out"])
def test_score_takes_each_first_output_whole_and_says_so(cli, write, name):
    files = write(name, FORMAT_1.read_bytes()), "-r", write("ref.txt", REFERENCES)
    scored = cli("score", *files, "-m", "chrf", "--segments", "-f", "json")
    assert chrf(scored) == tg.score(FIRST, REFERENCES, "chrf")["chrf"].segments
    assert "only each input's first output is used, and not the 2 others" in scored.err


def lines(records, **options):
    return "".join(json.dumps(record, **options) + "\n" for record in records)


@pytest.mark.parametrize(
    "resaved",
    [
        lambda records: lines(records).encode("utf-16"),
        lambda records: lines(records, sort_keys=True),
        lambda records: json.dumps(records, indent=2),
        lambda records: json.dumps(records, sort_keys=True),
    ],
    ids=["utf-16", "sorted", "array", "sorted array"],
)
def test_a_file_that_another_program_saved_is_read_whole(cli, write, resaved):
    records = list(map(json.loads, FORMAT_1.read_bytes().splitlines()))
    records[0]["id"] = "1" * 5000  # which sorts before the kind
    saved, flags = write("out", resaved(records)), ("-m", "chrf", "-f", "json")
    scored = cli("score", saved, "-r", write("ref.txt", REFERENCES), "--segments", *flags)
    assert chrf(scored) == tg.score(FIRST, REFERENCES, "chrf")["chrf"].segments
    assert cli("rerank", saved, "-m", "chrf").out == cli("rerank", FORMAT_1, "-m", "chrf").out != ""


def test_the_encoding_of_other_files_does_not_apply_to_it(cli, write):
    references = write("ref.txt", "\n".join(REFERENCES).encode("latin-1"))
    flags = "--encoding", "latin-1", "-m", "chrf", "--segments", "-f", "json"
    assert chrf(cli("score", FORMAT_1, "-r", references, *flags))[2] == 100


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        ('"format": 1', '"format": 2', "line 1: outputs in format 2"),
        ('"text": ""', '"text": null', "line 2: not as `generate` wrote it (text is None)"),
        ('"logprob": -4.5, ', "", "line 2: not as `generate` wrote it (it lacks 'logprob')"),
        ('"kind": "generations", "id": "3"', '"id": "3"', "line 3: not a record"),
    ],
)
def test_a_damaged_file_is_refused(cli, write, old, new, said):
    damaged = write("out.jsonl", FORMAT_1.read_text("utf-8").replace(old, new))
    assert said in cli("score", damaged, "-m", "distinct").refusal


def test_every_form_of_the_output_scores_alike_and_is_joined_by_its_key(cli, write, tmp_path):
    inputs = write("in.csv", ["MR", "name[A]", "name[B]", "name[A]", "name[C]"])
    references = write("ref.csv", ["mr,ref", "name[C],cc", "name[A],aa", "name[B],b", "name[A],a"])
    saved, flags = tmp_path / "out.jsonl", ("-m", "chrf", "--segments", "-f", "json")
    printed = generate(cli, inputs, "-r", references, "-o", saved, "-f", "json", model=TINY_BART)
    found = read_generations(saved)
    assert [(one.id, [r.text for r in one.references]) for one in found] == [
        ("name[A]", ["aa", "a"]),
        ("name[B]", ["b"]),
        ("name[C]", ["cc"]),
    ]
    assert read_generations(write("printed.json", printed.out)) == found
    own = write("own.csv", json.dumps({one.id: one.outputs[0].text for one in found[::-1]}))
    joined = cli("score", saved, "-r", own, "--reference-format", "json", "--key", "mr", *flags)
    assert chrf(joined) == [100 * bool(one.outputs[0].text.strip()) for one in found[::-1]]
    assert len(chrf(cli("score", saved, *flags))) == 3


def test_plain_lines_stay_aligned(cli, write, tmp_path):
    inputs = write("in.txt", [f"p{n}" for n in range(60)])
    texts = [
        own["text"] for [own] in generate(cli, inputs, "-d", "sample", "-f", "json").json["outputs"]
    ]
    assert "" in texts
    assert any(len(text.splitlines()) > 1 for text in texts)
    printed = generate(cli, inputs, "-d", "sample", "-o", tmp_path / "out.txt")
    assert [line.split() for line in printed.out.splitlines()] == [text.split() for text in texts]
    assert (tmp_path / "out.txt").read_bytes() == printed.out.encode()
    assert printed.err.count("became spaces") == 1
    assert "one of the inputs" in generate(cli, inputs, "-o", inputs).refusal


@pytest.mark.parametrize(
    ("name", "content", "options", "sources"),
    [
        ("a.jsonl", ['{"prompt": "x\\ny", "topic": "z"}'], {}, ["x\ny"]),
        ("a.json", ['["x", "y"]'], {}, ["x", "y"]),
        ("a.csv", ["q,a", "x,y"], {"fields": {"source": "q"}}, ["x"]),
        ("a.jsonl", ['{"table": [["k", "v"]]}'], {}, [(("k", "v"),)]),
        ("a.jsonl", ['[["k", "v"]]', '[["l", "w"]]'], {}, [(("k", "v"),), (("l", "w"),)]),
        ("a.csv", ["mr", "k[v]"], {"fields": {"table": "mr"}}, [(("k", "v"),)]),
    ],
)
def test_inputs_may_be_records(write, name, content, options, sources):
    assert (
        list(read_prompts(Inputs(source=str(write(name, content)), **options)).sources) == sources
    )


def test_huse_finds_each_rated_texts_log_probability(cli, write, tmp_path, monkeypatch):
    prompts = write("in.txt", [f"p{n}" for n in range(12)])
    people = write("people.txt", [f"r {n * 7}" for n in range(12)])
    saved, bare = tmp_path / "out.jsonl", tmp_path / "bare.jsonl"
    generate(cli, prompts, "-d", "sample:min_tokens=4", "-o", saved, "-r", people)
    generate(cli, prompts, "-d", "sample:min_tokens=4", "-o", bare)
    rows = [
        {"id": one.id, "system": system, "hypothesis": own.text, "logprob": own.logprob}
        | {"ratings": {"typicality": [1 + len(own.text.encode()) % 5]}}
        for one in read_generations(saved)[::-1]
        for system, own in (("mine", one.outputs[0]), ("human", one.references[0]))
    ]

    def huse(keeps, *flags):
        kept = [
            {k: v for k, v in row.items() if k != "logprob" or row["system"] in keeps}
            for row in rows
        ]
        return cli(
            "study", "huse", write("rated.jsonl", list(map(json.dumps, kept))), "-f", "json", *flags
        )

    expected = huse(["mine", "human"]).json
    assert huse([], "--logprobs", saved).json == expected
    piped = generate(cli, prompts, "-d", "sample:min_tokens=4", "-r", people, "-f", "json").out
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(piped.encode())))
    assert huse([], "--logprobs", "-").json == expected
    assert huse(["human"], "--logprobs", bare).json == expected
    assert "again with -r FILE" in huse([], "--logprobs", bare).refusal
    assert "No rated text" in huse([], "--logprobs", FORMAT_1).refusal
