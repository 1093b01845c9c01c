import json
from xml.etree import ElementTree

import numpy as np
import pytest

import textgauge as tg
from tests.support import shared
from tests.support.encoders import SMALL, tiny
from textgauge.metrics.embedding import bertscore_models, similarity
from textgauge.models.encoders.encoder import RECENT

pytest.importorskip("torch")

SPEC = f"bertscore:model={SMALL},device=cpu"
HYPOTHESES = ["A kitten sits on the rug.", "Rain.", "The footbridge was rebuilt by two engineers."]
REFERENCES = ["The cat is on the mat.", "Heavy rain fell all night.", "Engineers mended it in May."]
BASELINE = ["LAYER,P,R,F", *(f"{n},0.{n}1,0.{n}2,0.{n}3" for n in range(7))]


def scored(hypotheses=HYPOTHESES, references=REFERENCES, **options):
    return tg.score(hypotheses, references, tg.metric(SPEC, **options), threads=1)


def segments(*texts, **options):
    return np.array(scored(*texts, **options)["bertscore"].segments)


@pytest.mark.parametrize("case", shared.oracle("bertscore.jsonl"))
def test_recorded_scores(case):
    texts = case["hypotheses"], case["references"]
    for measure, expected in zip(
        ("precision", "recall", "f"), case["expected"].values(), strict=True
    ):
        found = segments(*texts, model=case["model"], idf=case["idf"], measure=measure)
        assert found == pytest.approx(expected, abs=1e-4)
    assert tg.metric("bertscore", model=case["model"]).layer == case["layer"]


def test_the_known_layers_and_languages_are_those_of_bert_score():
    peer = pytest.importorskip("bert_score.utils")
    assert bertscore_models.BEST_LAYERS.items() <= peer.model2layers.items()
    for language in ("en", "zh", "tr", "de", "ja"):
        metric = tg.metric("bertscore", lang=language)
        assert metric.model == peer.lang2model[language]
        assert metric.layer == peer.model2layers[metric.model]


def test_an_unknown_model_needs_a_layer():
    with pytest.raises(tg.InputError, match=r"No best layer.*layer=N"):
        tg.metric("bertscore:model=someone/roberta-large")


@pytest.mark.parametrize(("precision", "tolerance"), [("float32", 1e-5), ("int8", 5e-3)])
def test_a_score_does_not_depend_on_its_batch(precision, tolerance):
    RECENT.clear()
    together = segments(precision=precision)
    for i, pair in enumerate(zip(HYPOTHESES, REFERENCES, strict=True)):
        RECENT.clear()
        alone = segments([pair[0]], [pair[1]], precision=precision)
        assert alone[0] == pytest.approx(together[i], abs=tolerance)
    assert together == pytest.approx(segments(), abs=3 * tolerance)


def test_a_file_of_baselines(write):
    path = write("baseline.tsv", BASELINE)
    for measure, floor in {"precision": 0.51, "recall": 0.52, "f": 0.53}.items():
        expected = (segments(measure=measure) - floor) / (1 - floor)
        assert segments(measure=measure, baseline=path) == pytest.approx(expected)
    found = scored(baseline=path)["bertscore"]
    assert found.details["baseline"] == pytest.approx([0.51, 0.52, 0.53])
    write("baseline.tsv", [*BASELINE, ""])
    with pytest.raises(tg.InputError, match="revision"):
        tg.score(HYPOTHESES, REFERENCES, found.signature)


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        ([], "LAYER,P,R,F"),
        (BASELINE[:4], "no line for layer 5"),
        ([*BASELINE, "7,.1,.1,.1"], "model of 7 layers"),
        ([BASELINE[0], "5,nan,.1,.1"], "Line 2"),
        ([BASELINE[0], "5,1,.1,.1"], "Line 2"),
        ([BASELINE[0], "5,.1"], "Line 2"),
    ],
)
def test_a_faulty_file_of_baselines(write, lines, message):
    with pytest.raises(tg.InputError, match=message):
        scored(baseline=write("baseline.tsv", lines))


def test_a_baseline_from_the_references_is_the_mean_of_unrelated_pairs():
    matrix = tg.metric(SPEC).pairwise(REFERENCES, REFERENCES)
    floor = matrix[~np.eye(3, dtype=bool)].mean()
    found = scored(baseline="references")
    expected = (segments() - floor) / (1 - floor)
    assert found["bertscore"].segments == pytest.approx(expected, abs=1e-5)
    assert "seed=0" in found["bertscore"].signature
    assert any("baseline from only 3" in warning for warning in found.warnings)
    with pytest.raises(tg.InputError, match="can tell apart"):
        scored(["rain"], [REFERENCES], baseline="references")


def test_the_seed_and_not_the_order_chooses_the_baseline(tmp_path):
    tiny(tmp_path)
    texts = [f"{a} {b} cat" for a in "abcdefghijklmno" for b in "abcdefghijklmno"]

    def floor(texts, seed):
        found = scored(texts, texts, model=tmp_path, layer=1, baseline="references", seed=seed)
        return found["bertscore"].details["baseline"]

    assert floor(texts, 1) == pytest.approx(floor(texts[::-1], 1), abs=1e-9)
    assert floor(texts, 1) != pytest.approx(floor(texts, 2), abs=1e-5)


def test_idf_from_one_reference_falls_back_and_warns():
    found = scored(["rain fell"], ["rain fell"], idf=True)
    assert found["bertscore"].score == pytest.approx(1)
    assert any("only 1 text" in warning for warning in found.warnings)
    assert any("IDF of 0 in segment 1" in warning for warning in found.warnings)


def test_windows_see_what_cutting_loses(tmp_path):
    tiny(tmp_path)
    texts = ["rain", "the cat sat . " * 9 + "rain fell"], ["rain", "the cat sat . " * 9 + "a boat"]
    cut, whole = (scored(*texts, model=tmp_path, layer=2, overflow=o) for o in ("cut", "window"))
    assert whole["bertscore"].score < cut["bertscore"].score - 1e-3
    for found, word in ((cut, "ignored the rest"), (whole, "windows")):
        assert any("32-token" in w and "segment 2" in w and word in w for w in found.warnings)


def test_text_that_the_model_drops_scores_zero():
    found = scored(["\0\x01"], ["rain"])
    assert found["bertscore"].score == 0
    assert any("finds no token" in warning for warning in found.warnings)


def test_an_english_model_on_another_language_warns():
    found = scored(["идёт дождь"], ["шёл дождь"], model="roberta-base", layer=1)
    assert any("do not look like English" in warning for warning in found.warnings)
    german = ["Der Regen fiel die ganze Nacht auf den kleinen Hafen. " * 3]
    for name in ("bertscore", "moverscore", "yisi"):
        found = tg.score(german, german, f"{name}:model=distilbert-base-uncased")
        assert any("do not look like English" in warning for warning in found.warnings)


def test_nearest_tokens_in_blocks(monkeypatch):
    first, second = np.random.default_rng(0).uniform(-0.3, 0.3, (2, 23, 8)).astype(np.float32)
    monkeypatch.setattr(similarity, "_MOST_CELLS", 70)
    found, matrix = similarity.nearest_tokens(first, second), first @ second.T
    for (partners, values), axis in zip(found, (1, 0), strict=True):
        assert partners.tolist() == matrix.argmax(axis=axis).tolist()
        assert values == pytest.approx(matrix.max(axis=axis), abs=1e-6)


def test_explain_pairs_a_word_with_its_paraphrase():
    run = tg.evaluate({"a": HYPOTHESES[:1]}, [REFERENCES[1::-1]], SPEC)
    found = run.explain(segment=1).cases[0].explanation
    spans = {found.hypothesis.text[s.start : s.end]: s for s in found.hypothesis.spans}
    assert (spans["kitten"].kind, spans["on the"].kind) == ("partial", "match")
    assert "'cat'" in spans["kitten"].note
    assert [bool(text.spans) for text in found.references] == [False, True]


def test_the_matrix_gives_the_precision():
    matrix = tg.metric(SPEC).similarity(HYPOTHESES[0], REFERENCES[0])
    assert matrix.hypothesis == ("A", "kitten", "sits", "on", "the", "rug", ".")
    assert matrix.values.max(axis=1).mean() == pytest.approx(segments(measure="precision")[0])


def test_heat_maps_from_the_command_line(cli, write, tmp_path):
    outputs = write("$\\frac$ <b>.txt", ["$ a <b> 雨 \x1b", ""])
    references = write("references.txt", ["rain &", "rain"])

    def drawn(name, *more):
        path = tmp_path / name
        return cli("explain", outputs, "-r", references, "-m", SPEC, *more, "--heatmap", path), path

    done, path = drawn("map.svg")
    texts = "\n".join(node.text or "" for node in ElementTree.parse(path).findall(".//{*}text"))
    assert (done.status, "lacks" in done.err) == (0, False)
    assert all(text in texts for text in ("$\\frac$ <b>", "雨", "&", "A text is empty."))
    for name, start in (("map.png", b"\x89PNG"), ("map.PDF", b"%PDF")):
        done, path = drawn(name, "--segment", 1)
        assert path.read_bytes().startswith(start)
        assert "lacks some characters" in done.err
    (matrix,) = json.loads(drawn("map.json", "--segment", 1)[1].read_text())["matrices"]
    assert np.shape(matrix["values"]) == (len(matrix["hypothesis"]), len(matrix["reference"]))
    assert ".png" in drawn("map.bmp")[0].refusal
    other = cli("explain", outputs, "-r", references, "-m", "chrf", "--heatmap", path)
    assert "-m bertscore" in other.refusal


def test_a_saved_run_opens_without_its_model(tmp_path):
    tiny(tmp_path / "model")
    metric = tg.metric("bertscore", model=tmp_path / "model", layer=2, baseline="references")
    run = tg.evaluate({"a": HYPOTHESES, "b": REFERENCES}, REFERENCES, metric)
    run.save(tmp_path / "run.tg")
    (tmp_path / "model").rename(tmp_path / "gone")
    again = tg.load(tmp_path / "run.tg")
    assert again["a"]["bertscore"].details == run["a"]["bertscore"].details
    assert 0 < again.compare().pair("a", "b", "bertscore").p_value <= 1
    assert any("could not be explained" in warning for warning in again.explain().warnings)
