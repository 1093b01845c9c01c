"""How a chunk is cut for a network on a CPU."""

import random
from dataclasses import replace

import pytest

import textgauge as tg
from tests.support.encoders import tiny
from textgauge.engine import pieces
from textgauge.engine.pieces import Pieces
from textgauge.metrics.embedding.bertscore import BertScore
from textgauge.models.encoders.network import network_of
from textgauge.models.runtime import choosing_among
from textgauge.validation import build_corpus


def test_pieces_cover_the_chunk_near_their_size_with_like_lengths():
    lengths = random.Random(0).choices(range(1, 100), k=300)
    texts = ["x" * length for length in lengths]
    cut = Pieces(2000, frozenset(["references"])).cut(build_corpus({"a": texts}, texts))
    assert sorted(i for piece in cut for i in piece) == list(range(300))
    held = [[lengths[i] for i in piece] for piece in cut]
    assert all(1700 < 2 * sum(own) < 2300 for own in held)
    assert [length for own in held for length in sorted(own)] == sorted(lengths)


def test_a_source_counts_beside_each_output_but_only_if_it_is_read():
    chunk = build_corpus({"a": ["x"] * 4, "b": [""] * 4}, sources=["y" * 500] * 4)
    assert Pieces(1000, frozenset(["sources"])).cut(chunk) == [[0], [1], [2], [3]]
    assert Pieces(1000, frozenset(["references"])).cut(chunk) == [[0, 1, 2, 3]]


def test_the_largest_model_on_a_cpu_sets_the_size(tmp_path, monkeypatch):
    tiny(tmp_path / "encoder", depth=1)
    size = sum(file.stat().st_size for file in (tmp_path / "encoder").iterdir())
    monkeypatch.setattr(pieces, "_SMALL_MODEL", size // 10)
    neural = tg.metric("bertscore", model=tmp_path / "encoder", layer=1, device="cpu")
    static = tg.metric("embedding_average", model=tmp_path / "encoder")
    assert Pieces.of([static, tg.metric("bleu")]) is None
    assert Pieces.of([static, neural]).characters == pytest.approx(4000, rel=0.01)

    with choosing_among(lambda: ["cuda", "cpu"]):
        for device in ("cuda", None):
            assert Pieces.of([replace(neural, device=device)]).characters > neural.chunk_characters


def test_more_models_than_are_held_are_each_loaded_once(tmp_path, monkeypatch):
    folders = [tmp_path / str(k) for k in range(network_of.cache_info().maxsize + 1)]
    for seed, folder in enumerate(folders):
        tiny(folder, seed=100 + seed, depth=1)
    monkeypatch.setattr(BertScore, "chunk_characters", 1)
    before, texts = network_of.cache_info().misses, ["the cat", "a", "the the a"]
    tg.score(texts, texts, [f"bertscore:model={folder},layer=1" for folder in folders])
    assert network_of.cache_info().misses - before == len(folders)
