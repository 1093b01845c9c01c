"""`train seq2seq` as a user runs it: its files and refusals, resuming, and what follows it."""

import gzip
import json
from pathlib import Path

import pytest

import textgauge as tg
from tests.support.toy_tables import places, train
from textgauge.training.seq2seq.data import PairFiles

pytest.importorskip("torch")

from textgauge.training.seq2seq.dagger import Dagger
from textgauge.training.seq2seq.likelihood import TeacherForcing
from textgauge.training.seq2seq.scheduled_sampling import ScheduledSampling
from textgauge.training.seq2seq.self_critical import SelfCritical

STORED = Path(__file__).parents[2] / "models" / "format-1" / "seq2seq"
PAIRS = places(40, 0)
MR = "name[Zorro], kind[barn], colour[blue]"
TABLE = (("name", "Mill"), ("area", "town"))
BRIEF = ("--steps", 2, "--size", 8, "--threads", 1)


def as_csv(records):
    return ["mr,ref", *(f'"{record["mr"]}","{record["ref"]}"' for record in records)]


def read(*paths, **more):
    pairs = PairFiles(data=tuple(map(str, paths)), **more).read(0, 0)
    return [(item.given, item.references) for item in pairs.train], pairs.warnings[:-1]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", ["mr,ref", '"name[Mill], area[town]",One', '"name[Mill],area[town]",Two']),
        ("a.tsv", ["input\tref1\tref2", "name[Mill], area[town]\tOne\tTwo"]),
        (
            "a.csv.gz",
            gzip.compress(
                b'Source;Target\r\n"name[Mill], area[town]";One\r\n"name[Mill], area[town]";Two'
            ),
        ),
        ("a.jsonl", [json.dumps({"table": TABLE, "references": ["One", "Two"]})]),
        ("a.json", json.dumps([{"table": dict(TABLE), "text": own} for own in ("One", "Two")])),
    ],
    ids=["csv", "tsv", "gzip", "jsonl", "json"],
)
def test_records_of_one_input_are_one_item(name, content, write):
    assert read(write(name, content)) == ([(TABLE, ("One", "Two"))], [])


def test_parallel_lines_and_named_fields(write):
    sources = write("a.src", ["eins", "zwei", " ", "vier"])
    outputs = [write("a.tgt", ["one", "", "three", ""]), write("b.tgt", ["1", "2", "3", ""])]
    items, warnings = read(sources, references=tuple(map(str, outputs)))
    assert items == [("eins", ("one", "1")), ("zwei", ("2",))]
    assert "has no output" in warnings[0]
    assert "line 4" in warnings[0]
    assert "is empty" in warnings[1]
    assert "line 3" in warnings[1]
    tables = write("tables.jsonl", [json.dumps(TABLE)])
    assert read(tables, references=(str(write("c.tgt", ["One"])),))[0] == [(TABLE, ("One",))]
    nested = write("a.jsonl", ['{"translation": {"de": "eins", "en": "one"}}'])
    fields = {"source_field": "translation.de", "reference_field": "translation.en"}
    assert read(nested, **fields)[0] == [("eins", ("one",))]


@pytest.mark.parametrize(
    "line",
    [
        "name[Mill], area[town]",
        "name_1:Mill\timage:<none>\tarea_1:town",
        "name|||Mill\tarea|||town",
    ],
    ids=["e2e", "wikibio", "parent"],
)
def test_a_line_may_spell_a_table_in_any_notation(line, write):
    inputs, outputs = write("a.txt", [line]), write("b.txt", ["One"])
    assert read(inputs, references=(str(outputs),))[0] == [(TABLE, ("One",))]
    found = (tg.generate(STORED, [own]).outputs for own in (line, TABLE))
    assert next(found) == next(found)


@pytest.mark.parametrize(
    "lines", [["It is in Rome.[1]", "It rains", "It is"], ["Hello|||Hi", "Who?|||Me"]]
)
def test_prose_that_happens_to_spell_a_table_is_text(lines, write, tmp_path):
    path = write("a.txt", lines)
    assert [given for given, _ in read(path, references=(str(path),))[0]] == lines
    model = train(path, tmp_path / "m", references=path, steps=1, reward="sari").folder
    assert "attributes" not in str(tg.generate(model, lines, max_new_tokens=1).warnings)


def test_every_empty_input_is_counted(write):
    path = write("a.csv", ["source,target", ",One", "zwei,Two", " ,Three"])
    assert "Left out 2 of 3" in read(path)[1][0]


def test_no_input_is_on_both_sides_of_a_split(write):
    path = str(write("a.csv", as_csv(PAIRS * 2)))
    drawn = PairFiles(data=(path,)).read(0.25, 0)
    given = PairFiles(data=(path,), dev=(str(write("b.csv", as_csv(PAIRS[:10]))),)).read(0, 0)
    for pairs in (drawn, given):
        assert (len(pairs.train), len(pairs.dev)) == (30, 10)
        assert not {item.given for item in pairs.train} & {item.given for item in pairs.dev}
    assert "also in --dev" in given.warnings[0]


def test_what_is_too_long_or_no_table_is_a_warning(write):
    odd = [{"mr": "name[Mill", "ref": "It is."}, {"mr": MR, "ref": "so " * 1025}]
    items, (long, text) = read(write("a.csv", as_csv(PAIRS + odd)))
    assert len(items) == 41
    assert "over 1,024 tokens" in long
    assert "line 43" in long
    assert "only as text" in text
    assert "line 42" in text


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--no-attention", "--copy"], "--copy works through attention"),
        (["--no-attention", "--coverage"], "--coverage works through attention"),
        (["--no-coverage", "--coverage-weight", 1], "needs a model with coverage"),
        (["--size", 12], "multiple of 8"),
        (["--encoder", "cnn"], "--encoder cannot be"),
        (["--decay", "exponential"], "--decay is a setting of --method scheduled-sampling"),
        (["--method", "self-critical"], "give its folder with --model"),
        (["--model", STORED, "--encoder", "conv"], "a model keeps its parts"),
        (["--model", STORED, "--min-count", 1], "keeps its own"),
        (["--model", STORED.with_name("cnn")], "of the kind"),
        (["--reward", "bleu,chrf", "--reward-weights", "1"], "a number for each"),
        (["--reward", "blue"], "blue"),
        (["--reward", "distinct"], "a set of outputs"),
        (["--reward", "sari"], "needs sources for every pair"),
        (["--dev-reference", "b.txt"], "Give its inputs with --dev"),
        (["--source-field", "nothing"], "no field"),
        (["--no-copy", "--min-count", 999], "Lower --min-count"),
    ],
)
def test_impossible_settings_are_refused_by_name(flags, message, cli, write, tmp_path):
    path = write("a.csv", as_csv(PAIRS))
    assert message in cli("train", "seq2seq", path, "-o", tmp_path / "m", *flags).refusal
    assert list(tmp_path.iterdir()) == [path]


def test_unusable_files_are_refused(cli, write, tmp_path):
    def refusal(*arguments):
        return cli("train", "seq2seq", *arguments, "-o", tmp_path / "m").refusal

    lines, records = write("a.src", ["one", "two"]), write("a.csv", as_csv(PAIRS))
    assert "Give those with -r" in refusal(lines)
    assert "2 inputs and" in refusal(lines, "-r", write("a.tgt", ["one"]))
    assert "Line 3 of" in refusal(lines, "-r", write("b.tgt", ["one", "two", ""]))
    assert "carriage return" in refusal(lines, "-r", write("c.tgt", b"one\rtwo\r"))
    assert "--source-field" in refusal(write("b.csv", ["de,ref", "eins,one"]))
    assert "add a header" in refusal(write("b.tsv", ["eins\tone", "zwei\ttwo"]))
    assert "--reference-field" in refusal(write("c.csv", ["mr", "name[Mill]"]))
    assert "also in --dev" in refusal(records, "--dev", records)
    assert "a.src, line 1: this is a text" in refusal(
        records, "--dev", lines, "--dev-reference", lines
    )


def test_from_training_to_a_score(cli, write, tmp_path):
    data, dev = write("a.csv", as_csv(PAIRS)), write("dev.csv", as_csv(places(3, 1) * 2))
    model, outputs = tmp_path / "m", tmp_path / "out.jsonl"
    trained = cli("train", "seq2seq", data, "--dev", dev, "-o", model, *BRIEF, "--format", "json")
    assert (trained.json["kind"], trained.json["results"][0]["inputs"]) == ("seq2seq", 3)
    spec = "beam:k=2,coverage_penalty=0.2"
    assert cli("generate", model, dev, "--decode", spec, "-o", outputs).status == 0
    assert cli("generate", STORED, dev, "-r", dev, "-o", outputs).status == 0
    scored = cli("score", outputs, "-r", dev, "-m", "chrf,parent", "--format", "json").json
    assert scored["systems"][0]["scores"]["chrf"]["score"] == 100


def test_going_on_from_a_model_reports_where_it_started(tmp_path):
    parts = {"size": None, "layers": None}
    trained = train(PAIRS, tmp_path / "m", model=STORED, dev=places(5, 1), steps=1, **parts)
    assert [row["step"] for row in trained.results] == [0, 1]
    assert trained.results[0]["reward"] == 100
    assert "no higher than it was" in trained.warnings[-1]


def test_going_on_with_longer_outputs_raises_the_default_limit(tmp_path):
    pairs, parts = [{"mr": MR, "ref": "barn " * 80}], {"size": None, "layers": None}
    model = train(pairs, tmp_path / "m", model=STORED, steps=1, **parts).folder
    assert tg.generate(model, [MR], "greedy:min_tokens=100").outputs[0][0].tokens >= 100


def test_a_model_of_texts_reads_any_string_as_text(tmp_path):
    pairs = [{"source": own["ref"], "target": own["ref"]} for own in PAIRS]
    model = train(pairs, tmp_path / "m", steps=1, attention=False).folder
    assert len(tg.generate(model, ["see the note[1]"], max_new_tokens=2).texts) == 1
    with pytest.raises(tg.InputError, match="trained on texts"):
        tg.generate(model, [TABLE])
    with pytest.raises(tg.InputError, match="needs attention"):
        tg.generate(model, ["a pub"], "beam:coverage_penalty=1")


def test_a_stored_model_writes_what_it_wrote():
    table = [("name", "Zorro"), ("kind", "barn"), ("colour", "blue")]
    references = [["Zorro's a blue barn.", "Zorro's a mauve barn."]]
    found = tg.generate(STORED, [MR], "beam:k=2", references=references)
    (output,) = found.outputs[0]
    assert output.text == "Zorro's a blue barn."
    rated = [own["logprob"] for own in found.to_dict()["inputs"][0]["references"]]
    assert [output.logprob, *rated] == pytest.approx([-0.00343, -0.00343, -16.371], rel=1e-2)
    assert tg.generate(STORED, [table]).texts == found.texts
    (warning,) = found.warnings
    assert "cannot write, first 'mauve'" in warning
    (warning,) = tg.generate(STORED, [MR.replace("colour", "color")]).warnings
    assert "does not know, first 'color'" in warning


@pytest.mark.parametrize(
    ("text", "message"),
    [("A blue barn", "trained on tables"), (f"name[{'so ' * 1024}]", "at most 1,024")],
    ids=["text", "long"],
)
def test_generate_refuses_an_input_unlike_those_of_training(text, message):
    with pytest.raises(tg.InputError, match=message):
        tg.generate(STORED, [MR, text])


@pytest.mark.parametrize(
    ("task", "settings"),
    [
        (TeacherForcing, {"method": "rewriting"}),
        (ScheduledSampling, {"method": "scheduled-sampling"}),
        (Dagger, {"method": "dagger", "rounds": 2, "rollouts": 1}),
        (SelfCritical, {"method": "self-critical", "model": STORED, "size": None, "layers": None}),
    ],
)
def test_resuming_gives_the_same_model(task, settings, tmp_path, monkeypatch):
    def run(name):
        more = {"steps": 6, "dropout": 0.2, "checkpoint_seconds": 0, "precision": None}
        return train(PAIRS, tmp_path / name, **more, **settings).revision

    whole, loss, calls = run("whole"), task.loss, []

    def failing_once(self, batch, step):
        calls.append(step)
        if len(calls) == 4:
            raise KeyboardInterrupt
        return loss(self, batch, step)

    monkeypatch.setattr(task, "loss", failing_once)
    with pytest.raises(KeyboardInterrupt):
        run("m")
    assert run("m") == whole
    assert len(calls) == 7
