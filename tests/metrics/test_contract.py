"""What every registered metric must do. A new metric is tested here as soon as it has a name."""

import json
import math
import pickle

import numpy as np
import pytest

import textgauge as tg
from tests.support.every_metric import ENGLISH, OPTIONS, damaged, inputs
from tests.support.spooling import tiny_chunks
from textgauge.metrics import registry
from textgauge.spool import Spooled
from textgauge.validation import build_corpus

OTHER_SCRIPTS = [
    "паром вышел из гавани рано утром с грузом шерсти и соли на борту",
    "το πλοίο έφυγε από το λιμάνι πριν την αυγή με φορτίο μαλλί και αλάτι",
    "غادرت العبارة الميناء قبل الفجر وهي تحمل الصوف والملح إلى الجزيرة البعيدة",
    "नाव सुबह होने से पहले ऊन और नमक लेकर बंदरगाह से निकल गई",
    "渡轮 在 天亮 前 载着 羊毛 和 盐 离开 了 那个 小 港口",
    "배는 새벽 전에 양털과 소금을 가득 싣고 작은 항구를 조용히 떠났다",
]
AWKWARD = ["", " \n", "\0", "\ud800 lone \udfff", "a" * 3000, "!!! ... 😀"]


@pytest.fixture(params=registry.names())
def metric(request):
    return tg.metric(request.param, **OPTIONS.get(request.param, {}))


def run(metric, hypotheses, sentences):
    return tg.score(hypotheses, metrics=metric, **inputs(sentences))[metric.name]


def assert_in_range(metric, found):
    low, high = metric.scale
    for value in (found.score, *found.segments):
        assert math.isfinite(value)
        assert low - 1e-6 <= value <= high + 1e-6


@pytest.mark.parametrize("sentences", [ENGLISH, OTHER_SCRIPTS], ids=["english", "other scripts"])
def test_good_text_beats_bad_in_the_declared_direction(metric, sentences):
    good = run(metric, sentences, sentences)
    bad = run(metric, ["zebra of zebra of " * 4] * len(sentences), sentences)
    assert good.score > bad.score if metric.higher_is_better else good.score < bad.score
    assert_in_range(metric, good)
    assert_in_range(metric, bad)


def test_empty_outputs_are_scored_and_reported(metric):
    found = tg.score([""] * len(ENGLISH), metrics=metric, **inputs(ENGLISH))
    assert_in_range(metric, found[metric.name])
    assert any("empty" in warning for warning in found.warnings)
    if metric.requires:
        gain = run(metric, ENGLISH, ENGLISH).score - found[metric.name].score
        assert gain > 0 if metric.higher_is_better else gain < 0


def test_awkward_text_on_either_side(metric):
    assert_in_range(metric, run(metric, AWKWARD, ENGLISH))
    assert_in_range(metric, run(metric, ENGLISH, AWKWARD))
    assert_in_range(metric, run(metric, AWKWARD, AWKWARD))


def test_the_order_of_segments_does_not_matter(metric):
    hypotheses, columns, order = damaged(ENGLISH), inputs(ENGLISH), [3, 0, 5, 1, 4, 2]
    before = run(metric, hypotheses, ENGLISH)
    moved = {name: [column[i] for i in order] for name, column in columns.items()}
    after = tg.score([hypotheses[i] for i in order], metrics=metric, **moved)[metric.name]
    assert after.score == pytest.approx(before.score)
    assert after.segments == pytest.approx([before.segments[i] for i in order])


def test_other_systems_threads_and_chunks_do_not_matter(metric, monkeypatch):
    alone = run(metric, damaged(ENGLISH), ENGLISH)
    monkeypatch.setattr(type(metric), "chunk_characters", 1)
    systems = {"other": ENGLISH[::-1], "same": damaged(ENGLISH)}
    together = tg.evaluate(systems, metrics=metric, threads=3, **inputs(ENGLISH))["same"]
    assert together[metric.name].score == pytest.approx(alone.score)
    assert together[metric.name].segments == pytest.approx(alone.segments)


def test_spooled_columns_do_not_matter(metric):
    columns = {"hypotheses": damaged(ENGLISH), **inputs(ENGLISH)}
    held = tg.score(metrics=metric, **columns)
    with tiny_chunks(segments=len(ENGLISH)):
        spooled = tg.score(metrics=metric, **{k: Spooled(own) for k, own in columns.items()})
    assert spooled.warnings == held.warnings
    assert spooled[metric.name].score == pytest.approx(held[metric.name].score)


def test_merged_shards_equal_the_whole(metric):
    whole = run(metric, damaged(ENGLISH), ENGLISH)
    if metric.not_additive:
        assert len(metric.not_additive.split()) > 5, "it must say why"
        return
    corpus = build_corpus({"a": damaged(ENGLISH)}, **inputs(ENGLISH))
    fitted = metric.fit(corpus, 1)
    shards = [fitted.statistics(corpus.select(part), 1)[0] for part in ([0, 4], [1], [2, 3, 5])]
    totals = sum(shard.sum(axis=0) for shard in shards)
    assert metric.from_totals(totals) == pytest.approx(whole.score)
    assert metric.from_totals(np.tile(totals, (2, 3, 1))) == pytest.approx(
        np.full((2, 3), whole.score)
    )


def test_the_signature_rebuilds_the_metric(metric):
    found = run(metric, damaged(ENGLISH), ENGLISH)
    assert found.signature.startswith(metric.name + ":")
    again = tg.score(damaged(ENGLISH), metrics=found.signature, **inputs(ENGLISH))[metric.name]
    assert (again.signature, again.score) == (found.signature, found.score)
    assert tg.metric(found.signature) == found.metric == pickle.loads(pickle.dumps(found.metric))


def test_normal_forms_can_be_mended(metric):
    composed = [f"le café {sentence} était fermé" for sentence in ENGLISH]
    decomposed = [text.replace("é", "e\u0301") for text in composed]
    mending = tg.metric(metric.signature, normalize="NFC")
    assert run(mending, decomposed, composed).score == run(metric, composed, composed).score


def test_a_missing_input_is_named(metric):
    for column in metric.requires:
        with pytest.raises(tg.InputError, match=f"needs {column}"):
            tg.score(ENGLISH, metrics=metric, **inputs(ENGLISH) | {column: None})


def test_pairwise_equals_segment_scores(metric):
    hypotheses, references = [*damaged(ENGLISH)[:3], ""], ENGLISH[:3]
    if metric.requires != ("references",):
        with pytest.raises(tg.InputError, match="no pairwise form"):
            metric.pairwise(hypotheses, references)
        return
    expected = [tg.score([h] * 3, references, metric)[metric.name].segments for h in hypotheses]
    assert metric.pairwise(hypotheses, references) == pytest.approx(np.array(expected))


#: A new metric must explain, unless it is added here.
SILENT = ["distinct", "self_bleu", "adem", "reval"]
explaining = pytest.mark.parametrize(
    "metric", [name for name in registry.names() if name not in SILENT], indirect=True
)


def explained(metric, hypotheses, sentences):
    corpus = build_corpus({"a": hypotheses}, **inputs(sentences))
    return corpus, metric.fit(corpus, 1).explain(corpus, 1)


@pytest.mark.parametrize("metric", SILENT, indirect=True)
def test_a_metric_that_does_not_explain_says_so(metric):
    assert explained(metric, ENGLISH, ENGLISH)[1] is None
    run = tg.evaluate({"a": damaged(ENGLISH)}, metrics=metric, **inputs(ENGLISH))
    assert "plain word matches" in run.explain(metric.name, segment=1).warnings[-1]


@pytest.mark.parametrize("sentences", [ENGLISH, OTHER_SCRIPTS, AWKWARD])
@pytest.mark.parametrize("hypotheses", [damaged(ENGLISH), OTHER_SCRIPTS, AWKWARD])
@explaining
def test_spans_lie_in_order_within_the_given_text(metric, hypotheses, sentences):
    corpus, found = explained(metric, hypotheses, sentences)
    assert [one.hypothesis.text for one in found] == hypotheses
    for one, references in zip(found, corpus.references, strict=True):
        assert tuple(marked.text for marked in one.references) == references
        json.dumps(one.details, allow_nan=False)
        for marked in (one.hypothesis, *one.references):
            edges = [edge for span in marked.spans for edge in (span.start, span.end)]
            assert [0, *edges, len(marked.text)] == sorted([0, *edges, len(marked.text)])
            assert all(span.start < span.end for span in marked.spans)


@explaining
def test_explanations_agree_with_the_statistics(metric):
    # SPICE neither scores nor marks a word that is in no tuple, so there the junk is a noun.
    junk = "with a zzqx" if metric.name in ("spice", "spider") else "zzqx"
    hypotheses = [f"{text} {junk}" for text in damaged(ENGLISH)]
    _, found = explained(metric, hypotheses, ENGLISH)
    for one, row in zip(found, run(metric, hypotheses, ENGLISH).statistics, strict=True):
        details = metric.details(row)
        for name in details.keys() & one.details.keys():
            assert one.details[name] == pytest.approx(details[name])
        if metric.requires:
            last = one.hypothesis.spans[-1]
            assert (last.kind, last.end) == ("unsupported", len(one.hypothesis.text))
