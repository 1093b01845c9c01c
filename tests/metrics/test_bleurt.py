"""BLEURT's scores against the definition, worked out in NumPy from the checkpoint's own keys."""

import json
import math
import os
from itertools import product

import numpy as np
import pytest

import textgauge as tg
from tests.support.bleurt import BLEURT_WITHOUT_Z, PIECES, SIZES, released, saved, simulated
from textgauge.models.bleurt.packing import kept_lengths
from textgauge.models.checkpoints import locate

torch = pytest.importorskip("torch")

REFERENCES = ["the cat sat on the mat", "A Bird sang by the window", "rain", "the boat sailed"]
OUTPUTS = ["a dog sat on a rug by the sea", "the bird sang", "rain fell on the sea", ""]


def trimmed(reference, candidate, room):
    reference, candidate = list(reference), list(candidate)
    while len(reference) + len(candidate) > room:
        (reference if len(reference) > len(candidate) else candidate).pop()
    return reference, candidate


def by_definition(weights, folder, reference, candidate, limit=512):
    if (folder / "spm.model").exists():
        import sentencepiece

        processor = sentencepiece.SentencePieceProcessor(str(folder / "spm.model"))
        number, split = processor.piece_to_id, processor.encode_as_pieces
    else:
        number, split = PIECES.index, lambda text: text.lower().split()
    first, second = trimmed(split(reference), split(candidate), limit - 3)
    ids = [number(piece) for piece in ("[CLS]", *first, "[SEP]", *second, "[SEP]")]
    types = [0] * (len(first) + 2) + [1] * (len(second) + 1)

    def linear(name, x):
        return x @ weights[f"{name}.weight"].T.astype(float) + weights[f"{name}.bias"]

    def norm(name, x):
        x = (x - x.mean(-1, keepdims=True)) / x.std(-1, keepdims=True)
        return x * weights[f"{name}.LayerNorm.weight"] + weights[f"{name}.LayerNorm.bias"]

    rows = {"word": ids, "position": range(len(ids)), "token_type": types}
    x = norm(
        "embeddings", sum(weights[f"embeddings.{k}_embeddings.weight"][v] for k, v in rows.items())
    )
    if "encoder.embedding_projection.weight" in weights:
        x = linear("encoder.embedding_projection", x)
    for layer in ("encoder.layer.0", "encoder.layer.1"):
        q, k, v = (linear(f"{layer}.attention.self.{n}", x) for n in ("query", "key", "value"))
        heads = []
        for own in (slice(0, 8), slice(8, 16)):
            shares = np.exp(q[:, own] @ k[:, own].T / math.sqrt(8))
            heads.append(shares / shares.sum(-1, keepdims=True) @ v[:, own])
        mixed = linear(f"{layer}.attention.output.dense", np.hstack(heads))
        x = norm(f"{layer}.attention.output", x + mixed)
        inner = linear(f"{layer}.intermediate.dense", x)
        inner = inner * (1 + np.vectorize(math.erf)(inner / math.sqrt(2))) / 2
        x = norm(f"{layer}.output", x + linear(f"{layer}.output.dense", inner))
    return linear("classifier", np.tanh(linear("pooler.dense", x[0])))[0]


def score(folder, outputs=OUTPUTS, references=REFERENCES, **options):
    return tg.score(outputs, references, tg.metric("bleurt", model=folder, **options), threads=1)


@pytest.mark.parametrize(
    ("family", "options"),
    [
        ("bert", {}),
        ("bert", {"archive": True}),
        ("bleurt", {}),
        ("bleurt", {"archive": True}),
        ("bleurt", {"embedding_size": None}),
    ],
)
def test_both_layouts_follow_the_definition(tmp_path, family, options):
    folder = tmp_path / "my-bleurt"
    weights = released(folder, family, **options)
    for limit in (512, 10):
        pairs = zip(REFERENCES, OUTPUTS, strict=True)
        expected = [by_definition(weights, folder, *pair, limit) for pair in pairs]
        found = score(folder, max_length=limit)
        assert found["bleurt"].segments == pytest.approx(expected, abs=1e-5)
        assert found["bleurt"].score == pytest.approx(np.mean(expected), abs=1e-5)
        assert any("exceed 10 pieces" in text for text in found.warnings) == (limit == 10)
        assert not any("nothing says" in text for text in found.warnings)


def test_truncation_equals_the_original_loop():
    for first, second, room in product(range(14), range(14), range(12)):
        expected = tuple(map(len, trimmed(range(first), range(second), room)))
        assert kept_lengths(first, second, room) == expected


def test_the_length_in_a_released_name_is_the_limit(tmp_path):
    folder, long = tmp_path / "bleurt-tiny-128", "the cat sat " * 40
    weights = released(folder, "bert")
    found = score(folder, [long], [long])
    assert found["bleurt"].score == pytest.approx(
        by_definition(weights, folder, long, long, 128), abs=1e-5
    )
    assert any("exceed 128 pieces" in text for text in found.warnings)
    with pytest.raises(tg.InputError, match="reads at most 512"):
        score(folder, max_length=513)


def test_a_first_checkpoint_is_known_in_the_cache_of_the_hub(tmp_path):
    released(folder := tmp_path / "models--Elron--bleurt-tiny-128" / "snapshots" / "c0", "bert")
    assert tg.metric("bleurt", model=folder).scorer().packer.limit == 128
    german = [f"der Zug nach Bonn ist heute wegen Schnee nicht gefahren {i}" for i in range(30)]
    assert any("do not look like English" in w for w in score(folder, german, german).warnings)


def test_the_original_checkpoints_point_to_their_ports(tmp_path):
    (folder := tmp_path / "bleurt-base-128").mkdir()
    (folder / "saved_model.pb").touch()
    for model, port in ((folder, "Elron/bleurt-base-128"), ("bleurt-20", "lucadiliello/BLEURT-20")):
        with pytest.raises(tg.InputError, match=f"TensorFlow.*model={port}"):
            score(model)


def test_an_empty_output_that_beats_another_system_is_warned_of():
    systems = {"silent": ["", ""], "poor": ["zzz", "zzz"]}
    run = tg.evaluate(systems, REFERENCES[:2], tg.metric("bleurt", model=BLEURT_WITHOUT_Z))
    assert any("silent is empty in segments 1, 2, yet" in text for text in run.warnings)


def test_several_references_give_the_best_or_the_mean(tmp_path):
    weights = released(folder := tmp_path / "bleurt", "bert")
    each = [by_definition(weights, folder, text, OUTPUTS[0]) for text in REFERENCES]
    for how, expected in (("max", max(each)), ("mean", np.mean(each))):
        metric = tg.metric("bleurt", model=folder, references=how)
        found = tg.score([OUTPUTS[0]] * 2, [REFERENCES, REFERENCES[:1]], metric)["bleurt"]
        assert found.segments == pytest.approx([expected, each[0]], abs=1e-5)


def test_a_spelled_out_separator_is_plain_text():
    packer = tg.metric("bleurt", model=BLEURT_WITHOUT_Z).scorer().packer
    (packed,) = packer.pack([("the [SEP] cat", "[CLS]")])
    assert [packed.ids.count(PIECES.index(mark)) for mark in ("[CLS]", "[SEP]")] == [1, 2]


def test_an_untrained_head_never_yields_a_score(tmp_path):
    saved(tmp_path / "plain", "bert", "AutoModel", **SIZES)
    saved(tmp_path / "one label", "bert", "AutoModel", **SIZES, num_labels=1)
    saved(tmp_path / "fresh", "bert", "AutoModelForSequenceClassification", **SIZES, num_labels=1)
    released(tmp_path / "headless", "bleurt", classifier_weight=None)
    released(tmp_path / "no pooler", "bleurt", archive=True, bleurt_pooler_dense_weight=None)
    for folder in tmp_path.iterdir():
        with pytest.raises(tg.InputError, match=r"no head that was trained|no trained weights"):
            score(folder)


class Trap:
    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return os.mkdir, (str(self.path),)


def test_an_archive_gives_tensors_and_runs_nothing(tmp_path):
    released(folder := tmp_path / "bleurt", "bleurt", archive=True)
    with pytest.raises(tg.InputError, match="safetensors"):
        locate(str(folder))
    before = score(folder)["bleurt"].signature
    torch.save({"classifier.bias": Trap(tmp_path / "sprung")}, folder / "pytorch_model.bin")
    with pytest.raises(tg.InputError, match="could not be loaded"):
        score(folder)
    assert not (tmp_path / "sprung").exists()
    with pytest.raises(tg.InputError, match="have revision"):
        tg.score(OUTPUTS, REFERENCES, before)


def test_the_default_loads_from_a_hub_that_has_only_an_archive(tmp_path, monkeypatch):
    import huggingface_hub

    from textgauge.models import checkpoints

    weights = released(hub := tmp_path / "hub", "bleurt", archive=True)
    (local := tmp_path / ("c" * 40)).mkdir()
    downloads = []

    def snapshot(name, local_files_only, allow_patterns, ignore_patterns):
        assert name == "lucadiliello/BLEURT-20"
        for pattern in () if local_files_only else allow_patterns:
            downloads.append(pattern)
            for file in hub.glob(pattern):
                (local / file.name).write_bytes(file.read_bytes())
        return local

    monkeypatch.setattr(huggingface_hub, "snapshot_download", snapshot)
    monkeypatch.setattr(checkpoints, "_from_hub", checkpoints._from_hub.__wrapped__)
    expected = by_definition(weights, hub, REFERENCES[0], OUTPUTS[0])
    for needs_network in (True, False):
        downloads.clear()
        found = tg.score(OUTPUTS, REFERENCES, "bleurt")["bleurt"]
        assert found.segments[0] == pytest.approx(expected, abs=1e-5)
        assert "revision=cccccccccccc" in found.signature
        assert bool(downloads) == needs_network


def test_a_mistyped_folder_is_not_blamed_on_the_hub_alone(monkeypatch):
    def snapshot(name, **options):
        raise FileNotFoundError(name)

    monkeypatch.setattr("huggingface_hub.snapshot_download", snapshot)
    with pytest.raises(tg.InputError, match=r"no folder 'my-bleurt'.* could not be downloaded"):
        tg.score(OUTPUTS, REFERENCES, "bleurt:model=my-bleurt")


@pytest.mark.parametrize(
    ("file", "content"),
    [("config.json", "[]"), ("spm.model", "x"), ("spm.model", None), ("model.safetensors", "")],
)
def test_a_damaged_checkpoint_is_refused(tmp_path, file, content):
    released(folder := tmp_path / "bleurt", "bleurt")
    (folder / file).unlink() if content is None else (folder / file).write_text(content)
    with pytest.raises(tg.InputError, match="The model"):
        score(folder)


def test_what_could_mislead_is_warned_of(tmp_path):
    released(folder := tmp_path / "reranker", "bert")
    assert any("nothing says that it is a BLEURT" in text for text in score(folder).warnings)
    warnings = " ".join(score(BLEURT_WITHOUT_Z, ["zzz", "", "кот", "cat"]).warnings)
    assert "is empty in segment 2, yet the model rates it above" in warnings
    assert "or of a reference, in segment 3," in warnings
    released(broken := tmp_path / "broken", "bert", classifier_bias=[math.inf])
    with pytest.raises(tg.InputError, match="not finite"):
        score(broken)


def test_it_serves_every_command(cli, write, tmp_path):
    rows = simulated(12)
    for row in rows:
        row["hypothesis"] = row["hypothesis"].replace("bad", "zzz")
    records, spec = write("rated.jsonl", list(map(json.dumps, rows))), os.fspath(BLEURT_WITHOUT_Z)
    given = (records, "-m", f"bleurt:model={spec}", "--threads", 1)
    assert cli("compare", *given, "-f", "json").json["format"] == 1
    found = cli("correlate", *given, "--rating", "quality", "-f", "json").json["correlations"]
    assert next(row for row in found if row["level"] == "segment")["pearson"] > 0.9
    marked = {
        (case["hypothesis"]["text"][span["start"] : span["end"]][:3], span["kind"])
        for case in cli("explain", *given, "-f", "json").json["cases"]
        for span in case["hypothesis"]["spans"]
    }
    assert ("zzz", "unsupported") in marked
    assert {kind for word, kind in marked if word != "zzz"} <= {"match"}
    assert cli("report", *given, "-o", tmp_path / "report.html").status == 0
    assert "bleurt:model=" in (tmp_path / "report.html").read_text(encoding="utf-8")


def test_a_long_explanation_is_declined():
    from textgauge.validation import build_corpus

    corpus = build_corpus({"a": ["the cat " * 400] * 2}, ["the cat"] * 2)
    with pytest.raises(tg.InputError, match="at most 1500 words"):
        tg.metric("bleurt", model=BLEURT_WITHOUT_Z).explain(corpus, 1)


PUBLISHED = {
    "Elron/bleurt-base-512": [
        ("hello world", "hi universe", 1.0327),
        ("hello world", "bye world", 0.2055),
    ],
    "lucadiliello/BLEURT-20-D12": [
        ("a bird chirps by the window", "a bird chirps by the window", 0.96044),
        ("this is a random sentence", "this looks like a random sentence", 0.80801),
    ],
}


@pytest.mark.parametrize("model", PUBLISHED)
def test_published_values(model):
    """It downloads 1 GB wherever the hub can be reached."""
    try:
        locate(model, archives=True)
    except tg.InputError as error:
        pytest.skip(str(error))
    references, outputs, expected = zip(*PUBLISHED[model], strict=True)
    found = score(model, outputs, references, device="cpu", precision="float32")
    assert found["bleurt"].segments == pytest.approx(expected, abs=1e-3)
