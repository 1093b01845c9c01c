import math

import numpy as np
import pytest
from scipy.optimize import linprog

import textgauge as tg
from tests.support import shared
from tests.support.encoders import tiny

torch = pytest.importorskip("torch")
transformers = pytest.importorskip("transformers")

HYPOTHESES = ["the cats sat , on a rug .", "rain", "a dog sailed the boats !"]
REFERENCES = ["the dog sat on the mat .", "the rain fell on a boat", "dogs"]


def scored(hypotheses=HYPOTHESES, references=REFERENCES, **options):
    return tg.score(hypotheses, references, tg.metric("moverscore", device="cpu", **options))


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    folder = tmp_path_factory.mktemp("model")
    return folder, tiny(folder)


@pytest.mark.parametrize(("idf", "key"), [(False, "uniform_weights"), (True, "idf_over_this_file")])
def test_recorded_scores_of_v2(data, idf, key):
    rows = shared.records(data.parent / "oracles" / "moverscore_v2.jsonl")
    found = scored([r["hypothesis"] for r in rows], [r["reference"] for r in rows], idf=idf)
    expected = [row["expected"][key] for row in rows]
    assert found["moverscore"].segments == pytest.approx(expected, abs=1e-3)


def plain_bags(model, texts, n, subwords, stop_words):
    """v1 with IDF, a token at a time, from the whole model."""
    tokenizer = transformers.AutoTokenizer.from_pretrained(model[0])
    split = [["[CLS]", *tokenizer.tokenize(text), "[SEP]"] for text in texts]
    for tokens in split:
        ids = torch.tensor([tokenizer.convert_tokens_to_ids(tokens)])
        states = model[1](ids, output_hidden_states=True).hidden_states[-5:]
        kept = []
        for i, token in enumerate(tokens):
            if token not in (*".,!", *stop_words) and (subwords or not token.startswith("##")):
                layers = np.array([(state[0, i] / state[0, i].norm()).numpy() for state in states])
                weight = math.log((len(texts) + 1) / (sum(token in own for own in split) + 1))
                kept.append((weight, np.r_[layers.min(0), layers.mean(0), layers.max(0)]))
        runs = [kept[i : i + n] for i in range(max(1, len(kept) - n + 1))]
        sums = [(sum(w for w, _ in run), sum(w * v for w, v in run)) for run in runs]
        yield [(mass, vector / np.linalg.norm(vector)) for mass, vector in sums if mass]


def plain_distance(first, second):
    costs = [np.square(a - b).sum() for _, a in first for _, b in second]
    m, n = len(first), len(second)
    sums = np.vstack([np.kron(np.eye(m), np.ones(n)), np.kron(np.ones(m), np.eye(n))])
    masses = [mass / sum(w for w, _ in bag) for bag in (first, second) for mass, _ in bag]
    return linprog(costs, A_eq=sums, b_eq=masses).fun


@pytest.mark.parametrize(
    ("n", "subwords", "stop_words"), [(1, False, []), (2, True, []), (5, False, ["on", "a"])]
)
def test_v1_equals_a_linear_program(model, write, n, subwords, stop_words):
    sides = (plain_bags(model, own, n, subwords, stop_words) for own in (HYPOTHESES, REFERENCES))
    expected = [1 - plain_distance(*pair) for pair in zip(*sides, strict=True)]
    options = {
        "order": n,
        "subwords": subwords,
        "stopwords": write("stop.txt", [*map(str.title, stop_words)]),
    }
    run = tg.evaluate(
        {"other": REFERENCES, "a": HYPOTHESES},
        REFERENCES,
        tg.metric("moverscore:variant=v1,idf=true,device=cpu", model=model[0], **options),
    )
    assert run["a"]["moverscore"].segments == pytest.approx(expected, abs=1e-5)
    for case in run.explain(system="a").cases:
        assert case.explanation.details["scores"] == pytest.approx([case.score])


def test_several_references_give_the_mean(model):
    apart = scored(HYPOTHESES[:1] * 3, model=model[0])["moverscore"].score
    together = scored(HYPOTHESES[:1], [REFERENCES], model=model[0])["moverscore"].score
    assert together == pytest.approx(apart)


@pytest.mark.parametrize(("variant", "worst"), [("v1", -1), ("v2", 0)])
def test_the_ends_of_the_scale(model, variant, worst):
    found = scored(["", "rain", "rain"], ["rain", "", "rain"], model=model[0], variant=variant)
    assert found["moverscore"].segments == pytest.approx([worst, worst, 1])


def test_idf_from_one_pair_warns(model):
    found = scored(["rain"], ["a dog"], model=model[0], idf=True)
    assert (
        found["moverscore"].score == scored(["rain"], ["a dog"], model=model[0])["moverscore"].score
    )
    assert any("IDF of 0" in warning for warning in found.warnings)


def test_options_that_v2_would_ignore_are_refused():
    with pytest.raises(tg.InputError, match="variant=v1"):
        tg.metric("moverscore:ngram=2")
