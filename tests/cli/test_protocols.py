"""One command gives each field's published table."""

import pytest
from pycocoevalcap.bleu.bleu import Bleu
from pycocoevalcap.cider.cider import Cider
from pycocoevalcap.rouge.rouge import Rouge
from rouge_score.rouge_scorer import RougeScorer

import textgauge as tg
from tests.support import coco, example, shared
from textgauge.metrics.protocols import PROTOCOLS


def scores(done):
    return {
        system["name"]: {key: found["score"] for key, found in system["scores"].items()}
        for system in done.json["systems"]
    }


def test_e2e(cli, data):
    files = *data.glob("e2e/outputs/*.tsv"), "-r", data / "e2e/testset_w_refs.csv", "--key", "mr"
    found = scores(cli("score", *files, "--protocol", "e2e", "-m", "parent", "--format", "json"))
    assert len(found) == 21
    assert 0 < found["tgen"].pop("parent") < 100
    assert found["tgen"].pop("nist") == pytest.approx(8.6094, abs=5e-5)
    published = {"bleu": 65.93, "meteor15": 44.83, "rougeL": 68.50, "cider": 223.38}
    assert found["tgen"] == pytest.approx(published, abs=0.005)


@coco.needs_java
def test_coco_equals_pycocoevalcap(cli, data):
    folder = data / "thumb-coco"
    files = folder / "results/Human.json", "-r", folder / "captions_references.json"
    found = scores(cli("score", *files, "--protocol", "coco", "--format", "json"))["Human"]
    rows = [row for row in shared.records(folder / "rated.jsonl") if row["system"] == "Human"]
    texts = coco.stanford(t for row in rows for t in (row["hypothesis"], *row["references"]))
    outputs = {i: texts[i : i + 1] for i in range(0, len(texts), 5)}
    references = {i: texts[i + 1 : i + 5] for i in outputs}
    bleus, rouge, cider = (
        m.compute_score(references, outputs)[0] for m in (Bleu(4), Rouge(), Cider())
    )
    del found["meteor15"]
    assert list(found.values()) == pytest.approx(
        [100 * v for v in (*bleus, rouge, cider)], abs=0.01
    )


def test_wmt_takes_the_languages_tokenizer(cli, data):
    folder = data / "wmt22-en-zh"
    files = *folder.glob("system-outputs/*Online-W*"), "-r", *folder.glob("references/*ref.A*")
    found = scores(cli("score", *files, "--protocol", "WMT", "--lang", "zh", "--format", "json"))
    assert found["Online-W"]["bleu"] == pytest.approx(44.7992, abs=5e-5)


def test_cnndm_equals_rouge_score():
    output, reference = "Ferries were leaving.\nIt rained.", "It rains.\nThe ferry leaves."
    expected = RougeScorer(["rouge1", "rouge2", "rougeLsum"], use_stemmer=True).score(
        reference, output
    )
    found = tg.score([output], [reference], protocol="cnndm")
    assert {k: s.score for k, s in found.items()} == {
        k: 100 * s.fmeasure for k, s in expected.items()
    }


def test_webnlg_and_added_metrics():
    run = tg.evaluate(
        example.SYSTEMS, example.REFERENCES, "wer", protocol="webnlg", tables=example.TABLES
    )
    assert list(run["terse"]) == ["bleu", "meteor", "chrf++", "ter", "parent", "wer"]


def test_metrics_shows_what_each_expands_to(cli):
    listing = cli("metrics").out
    assert all(spec in listing for protocol in PROTOCOLS.values() for spec in protocol.specs)
    assert cli("metrics", "wmt", "--format", "json").json["metrics"] == ["bleu", "chrf"]
    assert "Did you mean 'e2e'" in cli("score", "a.txt", "--protocol", "e2").refusal
