import csv
import io
import json
import random

import numpy as np
import pytest
import sacrebleu

import textgauge as tg
from textgauge.cli.expected import show_expected
from textgauge.cli.job import Job
from textgauge.io.inputs import Inputs
from textgauge.run.expected.readings import APART, MEAN, OVER_REFERENCES
from textgauge.run.expected.target import Target
from textgauge.text import named

WORDS = ["The", "the", "cat", "cats", "sat,", "on", "a", "Mat.", "mat", "isn't", "x-ray", "£5"]
RANDOM = random.Random(0)


def texts():
    return [" ".join(RANDOM.choices(WORDS, k=RANDOM.randint(3, 14))) for _ in range(30)]


OUTPUTS, FIRST, SECOND, SOURCES = texts(), texts(), texts(), texts()
REFERENCES = list(zip(FIRST, SECOND, strict=True))
TABLES = [[["name", "cat"], ["place", text]] for text in SOURCES]


def search(metric, number):
    run = tg.evaluate({"a": OUTPUTS}, REFERENCES, metric, tables=TABLES, sources=SOURCES)
    return run.find_settings(number if isinstance(number, str) else f"{number:.7f}")


def bleu(outputs, references, **options):
    return sacrebleu.corpus_bleu(outputs, references, **options).score


def sentence_mean(references):
    pairs = zip(OUTPUTS, references, strict=True)
    return np.mean([sacrebleu.sentence_bleu(text, list(group)).score for text, group in pairs])


@pytest.mark.parametrize(
    ("number", "spec", "procedure"),
    [
        (bleu(OUTPUTS, [FIRST, SECOND]), "bleu", ()),
        (bleu(OUTPUTS, [FIRST, SECOND], tokenize="intl"), "bleu:tokenize=intl", ()),
        (bleu(OUTPUTS, [SECOND], lowercase=True), "bleu:lowercase=true", ("only reference 2",)),
        (bleu(OUTPUTS * 2, [FIRST + SECOND]), "bleu", (APART,)),
        ((bleu(OUTPUTS, [FIRST]) + bleu(OUTPUTS, [SECOND])) / 2, "bleu", (OVER_REFERENCES,)),
        (sentence_mean(REFERENCES), "bleu", (MEAN,)),
    ],
)
def test_finds_how_sacrebleu_was_called(number, spec, procedure):
    best = search("bleu", number).matches[0]
    assert (best.spec, best.procedure) == (spec, procedure)


@pytest.mark.parametrize(
    ("asked", "hidden"),
    [
        ("bleu2", "bleu:order=3,smooth=add-k"),
        ("bleu:smooth=floor,weights=0.5/0.5", "bleu:tokenize=none"),
        ("chrf", "chrf++:eps_smoothing=true,beta=1"),
        ("chrf++", "chrf:lowercase=true"),
        ("rouge2", "rouge2:stem=true,references=pooled,measure=recall"),
        ("rougeLsum", "rougeL:references=separate,beta=1.2"),
        ("rougeSU", "rougeSU:skip=none"),
        ("ter", "ter:normalized=true,case_sensitive=true"),
        ("wer", "wer:tokenize=13a"),
        ("cider", "cider:variant=plain"),
        ("nist", "nist:lowercase=false"),
        ("parent", "parent:lambda=heuristic,measure=recall"),
        ("sari", "sari:f1_for_deletion=false"),
    ],
)
@pytest.mark.parametrize("only_first", [False, True])
def test_the_spec_of_a_match_gives_the_number_again(asked, hidden, only_first):
    def score(spec):
        references = FIRST if only_first else REFERENCES
        (found,) = tg.score(OUTPUTS, references, spec, tables=TABLES, sources=SOURCES).values()
        return found.score

    # Ratios of small counts can coincide, so another procedure may match as well.
    matches = search(asked, score(hidden)).matches
    best = next(m for m in matches if m.procedure == ("only reference 1",) * only_first)
    assert score(best.spec) == pytest.approx(score(hidden), abs=1e-6)
    assert score(best.signature) == pytest.approx(best.score, abs=1e-9)


@pytest.mark.parametrize("factor", [1, 0.1, 0.01])
def test_scales(factor):
    best = search("chrf", tg.score(OUTPUTS, REFERENCES, "chrf")["chrf"].score * factor).matches[0]
    assert (best.spec, best.factor) == ("chrf", factor)


def test_precision_is_that_of_the_typed_number():
    assert Target.read("62.1").matches(62.14)
    assert not Target.read("62.10").matches(62.14)
    assert Target.read("62.13 %").matches(62.125)
    assert Target.read(62).matches(61.6)


@pytest.mark.parametrize("number", ["", ".", "62,13", "nan", "1e3", "62.1.3", None, True, [1]])
def test_refuses_what_is_no_number(number):
    with pytest.raises(tg.InputError, match="one number"):
        Target.read(number)


def test_chance_equals_the_share_of_nearby_numbers_that_match():
    values = np.random.default_rng(0).uniform(45, 55, 300).tolist()
    nearby = [Target.read(f"{n / 100:.2f}") for n in range(4900, 5101)]
    hits = [any(map(target.matches, values)) for target in nearby]
    assert Target.read("50.00").chance(values) == pytest.approx(np.mean(hits))


def test_a_short_number_is_called_doubtful_and_a_long_one_is_not():
    score = bleu(OUTPUTS, [FIRST, SECOND], lowercase=True)
    short, long = search("bleu", f"{score:.0f}"), search("bleu", score)
    assert "could be chance" in short.verdict
    assert "also matched" in short.verdict
    plainness = [len(match.changes) for match in short.matches]
    assert plainness == sorted(plainness)
    assert "chance" not in long.verdict
    assert len(long.matches) == 1


def test_without_a_match_the_nearest_are_shown():
    found = search("chrf", "99.99")
    gaps = [abs(each.value - 99.99) for each in found.nearest]
    assert (found.matches, len(set(gaps)), gaps) == ([], 5, sorted(gaps))
    assert "No match" in repr(found)


def test_a_missing_extra_is_named_and_nothing_else_is_said(monkeypatch, caplog):
    def missing():
        raise tg.InputError("ptb needs an extra.")

    monkeypatch.setitem(named._LOADED, "ptb", missing)
    found = search("bleu", "12.34")
    note = "bleu:tokenize=ptb and its like were skipped: ptb needs an extra."
    assert found.warnings[-1] == note
    assert caplog.messages == found.warnings
    assert found.warnings[:-1] == tg.evaluate({"a": OUTPUTS}, REFERENCES, "bleu").warnings


def test_a_metric_without_variants_is_tried_at_each_scale():
    run = tg.evaluate({"a": OUTPUTS}, metrics="distinct")
    found = run.find_settings(f"{run['a']['distinct'].score / 100:.4f}")
    assert (found.tried, found.matches[0].factor) == (1, 0.01)
    assert "no common variants" in found.warnings[0]


def test_several_systems_need_a_name():
    run = tg.evaluate({"a": OUTPUTS, "b": FIRST}, REFERENCES, "chrf")
    with pytest.raises(tg.InputError, match="--system"):
        run.find_settings("100.0")
    assert run.find_settings("100.0", system="b").matches[0].spec == "chrf"


def test_csv(write, capsys):
    inputs = Inputs(
        hypotheses=(str(write("a.txt", OUTPUTS)),), references=(str(write("r", FIRST)),)
    )
    show_expected(Job(inputs, ("bleu",)), f"{bleu(OUTPUTS, [FIRST]):.5f}", None, "csv")
    assert next(csv.DictReader(io.StringIO(capsys.readouterr().out)))["spec"] == "bleu"


@pytest.mark.parametrize(
    ("metric", "number", "spec"),
    [
        ("bleu", "65.93", "bleu:lowercase=true"),
        ("rougeL", ".6850", "rougeL:tokenize=ptb,references=separate,beta=1.2"),
        ("cider", "2.2338", "cider"),
    ],
)
def test_published_e2e_scores(data, capsys, metric, number, spec):
    outputs = tuple(map(str, data.glob("e2e/outputs/tgen.*")))
    inputs = Inputs(hypotheses=outputs, references=(str(data / "e2e/testset_w_refs.csv"),))
    show_expected(Job(inputs, (metric,)), number, None, "json")
    best = json.loads(capsys.readouterr().out)["matches"][0]
    assert (best["spec"], best["procedure"]) == (spec, [])


def test_the_settings_behind_a_published_number_are_found(cli, data):
    files = data / "e2e/outputs/tgen.tsv", "-r", data / "e2e/testset_w_refs.csv", "-m", "bleu"
    assert "bleu:lowercase=true" in cli("explain", *files, "--expected", "65.93").out
    assert "--worst" in cli("explain", *files, "--expected", "65.93", "--worst", 3).refusal
