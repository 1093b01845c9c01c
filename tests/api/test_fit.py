"""Counts that are fitted, added, saved and read back."""

import json
import pickle

import pytest
from hypothesis import given

import textgauge as tg
from tests.native import weighted_twins as twins
from tests.support import example, texts
from textgauge.metrics.fitted_counts import parse_counts, table_of
from textgauge.validation import build_corpus

REFERENCES = [["A dog runs.", "The dog runs fast."], ["A cat sleeps."], ["The café is shut."]]
HYPOTHESES = ["a dog runs fast", "the cat sleeps", "a café is open"]
TABLES = [[["kind", "dog"]], [["kind", "cat"], ["state", "asleep"]], [["café", "open", "no"]]]


@pytest.fixture(params=["cider", "nist", "parent"])
def name(request):
    return request.param


@pytest.fixture
def path(tmp_path):
    return tmp_path / "counts.json"


def score(name, **options):
    return tg.score(HYPOTHESES, REFERENCES, tg.metric(name, **options), tables=TABLES)


def test_parts_add_up_to_the_whole(name, path, tmp_path):
    first = tg.fit(name, iter(REFERENCES[:1]), tables=iter(TABLES[:1]))
    (tg.fit(name, REFERENCES[1:], tables=TABLES[1:]) + first).save(path)
    tg.fit(name, REFERENCES, tables=TABLES).save(tmp_path / "whole.json")
    assert path.read_bytes() == (tmp_path / "whole.json").read_bytes()
    again = tg.fit(name, REFERENCES[:1], tables=TABLES[:1])
    assert table_of(first).as_dict() == table_of(again).as_dict()


@pytest.mark.parametrize("name", ["cider", "nist"])
def test_a_segment_alone_scores_as_it_does_in_its_corpus(name, path):
    tg.fit(name, REFERENCES).save(path)
    alone = tg.score(HYPOTHESES[:1], REFERENCES[:1], f"{name}:counts={path}")
    assert alone[name].score == pytest.approx(score(name)[name].segments[0])
    assert not alone.warnings


def test_unseen_ngrams_count_as_seen_once(path):
    training, words = [[["a", "b"]], [["a", "c"]], [["d"]]], ["a", "b", "new", "a"]
    expected = {
        "cider": 100 * twins.cider(words[:3], [words], twins.document_frequencies(training), 3),
        "nist": twins.nist([words[:3]], [[words]], twins.ngram_counts(training)),
    }
    for name, value in expected.items():
        tg.fit(name, ["a b", "a c", "d"]).save(path)
        found = tg.score(["a b new"], ["a b new a"], tg.metric(name, counts=path))
        assert found[name].score == pytest.approx(value)


def test_the_file_is_as_documented(path):
    tg.fit("cider", [["a b", "a"], ["a"]]).save(path)
    assert json.loads(path.read_text()) == {
        "format": "textgauge-counts",
        "version": 1,
        "metric": "cider",
        "settings": {"tokenize": "ptb", "lowercase": "true"},
        "total": 2,
        "counts": [["a", 2], ["a", "b", 1], ["b", 1]],
    }


@given(corpus=texts.corpora)
def test_any_token_survives_the_file(corpus, tmp_path_factory):
    path = tmp_path_factory.getbasetemp() / "any.json"
    metric = tg.metric("nist", tokenize=lambda text: text.split("a"))
    tg.fit(metric, corpus[1]).save(path)
    counts = parse_counts(path.read_bytes(), "any.json", "nist")
    expected = twins.ngram_counts(map(metric.tokenizer().split, corpus[1]))
    assert table_of(counts).as_dict() | {(): counts.total} == expected


def test_a_fitted_metric_pickles(name, path):
    tg.fit(name, REFERENCES, tables=TABLES).save(path)
    corpus = build_corpus({"a": HYPOTHESES}, REFERENCES, tables=TABLES)
    for metric in (tg.metric(name), tg.metric(name, counts=path)):
        fitted = metric.fit(corpus, 1)
        again = pickle.loads(pickle.dumps(fitted))
        assert (again.statistics(corpus, 1) == fitted.statistics(corpus, 1)).all()


def test_the_signature_pins_the_file(name, path):
    tg.fit(name, REFERENCES, tables=TABLES).save(path)
    before = score(name, counts=path)[name]
    assert score(before.signature)[name].score == before.score
    tg.fit(name, REFERENCES[1:], tables=TABLES[1:]).save(path)
    assert score(name, counts=path)[name].score != before.score
    with pytest.raises(tg.InputError, match="revision"):
        score(before.signature)
    path.unlink()
    assert tg.metric(before.signature).signature == before.signature


@pytest.mark.parametrize("option", ["tokenize=char", "lowercase=false", "normalize=NFD"])
def test_another_tokenisation_is_refused(name, option, path):
    other = tg.fit(f"{name}:{option}", REFERENCES, tables=TABLES)
    other.save(path)
    with pytest.raises(tg.InputError, match=f"was counted with {option}, but {name} has"):
        score(name, counts=path)
    with pytest.raises(tg.InputError, match=f"made with {option} and with"):
        other + tg.fit(name, REFERENCES, tables=TABLES)


def test_counts_of_two_metrics_do_not_add():
    with pytest.raises(tg.InputError, match="for cider and for nist"):
        tg.fit("cider", REFERENCES) + tg.fit("nist", REFERENCES)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"format": None}, "not a file of counts"),
        ({"version": 2}, "Upgrade textgauge"),
        ({"metric": "nist"}, "counts for 'nist', not for cider"),
        ({"settings": None}, 'needs "settings"'),
        ({"settings": {}}, "counted with tokenize=none"),
        ({"total": "3"}, 'needs "total"'),
        ({"total": 1, "counts": [["a", 1]]}, "only one segment"),
        ({"counts": []}, 'needs "counts"'),
        ({"counts": [["a", 1], ["b", 4]]}, "Row 2 .* from 0 to the total, 3"),
        ({"counts": [["a", -1]]}, "Row 1"),
        ({"counts": [[["a"], 1]]}, "Row 1"),
        ({"counts": [[]]}, "Row 1"),
        ({"counts": [["a", 1], ["a", 2]]}, "Row 2 .* repeats"),
    ],
)
def test_a_faulty_file_is_refused(change, message, path):
    tg.fit("cider", REFERENCES).save(path)
    path.write_text(json.dumps(json.loads(path.read_bytes()) | change))
    with pytest.raises(tg.InputError, match=message):
        score("cider", counts=path)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (pickle.dumps({"a": 1}), "not JSON"),
        (b"[" * 100_000, "not JSON"),
        (b"\x1f\x8b\x08", "compressed"),
        (b"[]", "no JSON object"),
        (b'{"a": 1}', "no co-occurrence counts"),
        (b'{"a": 1, "a|||b": NaN}', "gives nan for"),
    ],
    ids=range(6),
)
def test_a_file_of_another_kind_is_refused(content, message, write):
    with pytest.raises(tg.InputError, match=message):
        score("parent", counts=write("counts.json", content))


def test_doubts_about_the_authors_layout_are_reported(write):
    found = score("parent", counts=write("counts.json", '{"kind": 1, "kind|||a": 2}'))
    assert "does not say how its text was tokenised" in found.warnings[-2]
    assert "more often than its table token" in found.warnings[-1]


@pytest.mark.parametrize(
    ("spec", "references", "tables", "message"),
    [
        ("bleu", REFERENCES, None, "no counts to fit"),
        ("cider:counts=a.json", REFERENCES, None, "Leave counts=a.json out"),
        ("cider", [], None, "nothing to fit"),
        ("cider", ["", "..."], None, "nothing to fit"),
        ("cider", "a dog", None, "is a string"),
        ("cider", None, None, "needs references"),
        ("cider", [["a"], []], None, "none for segment 2"),
        ("parent", REFERENCES, None, "needs tables"),
        ("parent", REFERENCES, TABLES[:2], "2 entries for 3 reference lists"),
    ],
)
def test_what_cannot_be_fitted_is_refused(spec, references, tables, message):
    with pytest.raises(tg.InputError, match=message):
        tg.fit(spec, references, tables=tables)


@pytest.mark.parametrize("metric", ["cider", "parent:entailment=cooccurrence"])
def test_counts_fitted_by_the_command_are_the_librarys(cli, tmp_path, metric):
    references = [a for n in "12" for a in ("-r", example.FOLDER / f"reference{n}.txt")]
    ours, theirs = tmp_path / "ours.json", tmp_path / "theirs.json"
    done = cli("fit", metric, *references, "--tables", example.FOLDER / "tables.jsonl", "-o", ours)
    assert done.status == 0, done.err
    tg.fit(metric, example.REFERENCES, tables=example.TABLES).save(theirs)
    assert ours.read_bytes() == theirs.read_bytes()
