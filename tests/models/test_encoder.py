import sqlite3
import subprocess
import sys
from contextlib import closing

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import textgauge as tg
from tests.support.encoders import SMALL, tiny
from textgauge.models.checkpoints import locate
from textgauge.models.encoders import network as encoder_network
from textgauge.models.encoders.encoder import RECENT, Encoder
from textgauge.models.encoders.store import Recent
from textgauge.models.encoders.tokens import Tokens
from textgauge.models.runtime import Runtime

torch = pytest.importorskip("torch")

CPU = Runtime("cpu", "float32")
TEXTS = ["the cat sat on the mat .", "rain", "a dog sailed"]


@pytest.fixture
def folder(tmp_path, own_cache):
    RECENT.clear()
    tiny(tmp_path / "model")
    return str(tmp_path / "model")


@pytest.fixture
def seen(monkeypatch):
    """Every input that passes through a model."""
    inputs, run = [], encoder_network.Network.run

    def recording(self, batch, layers):
        inputs.extend(ids.tobytes() for ids in batch)
        return run(self, batch, layers)

    monkeypatch.setattr(encoder_network.Network, "run", recording)
    return inputs


def vectors(folder, texts=TEXTS, layer=2, runtime=CPU, **options):
    encoder = Encoder(locate(str(folder)), runtime, [layer], **options)
    return np.concatenate([text.vectors for text in encoder.encode(texts, 1)])


@pytest.mark.parametrize(
    "kind",
    ["bert", "roberta", "albert", "deberta-v2", "electra", "xlnet", "bart", "t5", "modernbert"],
)
def test_a_padded_batch_in_a_cut_model_equals_each_text_in_the_whole(tmp_path, kind):
    whole = tiny(tmp_path, kind, depth=3)
    whole = whole.get_encoder() if kind in ("bart", "t5") else whole
    last_norm = {"t5": "final_layer_norm", "modernbert": "final_norm"}.get(kind)
    for text in Encoder(locate(str(tmp_path)), CPU, [0, 2, -1]).encode(TEXTS, 1):
        output = whole(input_ids=torch.tensor(text.tokens.ids[None]), output_hidden_states=True)
        first, second = output.hidden_states[0], output.hidden_states[2]
        second = getattr(whole, last_norm)(second) if last_norm else second
        for ours, theirs in zip(text.layers, (first, second, output[0]), strict=True):
            assert ours == pytest.approx(theirs[0].numpy(), abs=1e-4)


def test_only_the_needed_layers_are_loaded(folder):
    network = encoder_network.network_of(locate(folder), CPU, 2)
    assert len(network._model.encoder.layer) == 2


def test_systems_and_metrics_share_one_pass(folder, seen):
    specs = [f"bertscore:model={folder},layer={n}" for n in (2, 4)]
    specs += [f"moverscore:model={folder},variant=v1"]
    loads = encoder_network.network_of.cache_info().misses
    tg.evaluate({"a": TEXTS, "b": TEXTS[::-1]}, [*TEXTS[1:], "the rug"], specs)
    assert len(seen) == len(set(seen)) == 4
    assert encoder_network.network_of.cache_info().misses == loads + 1


def test_pairwise_encodes_each_text_once_even_with_nothing_kept(folder, seen, monkeypatch):
    monkeypatch.setattr(RECENT, "capacity", 0)
    matrix = tg.metric("bertscore", model=folder, layer=2).pairwise(TEXTS * 2, TEXTS[:2])
    assert matrix.shape == (6, 2)
    assert len(seen) == 3


def test_memory_keeps_the_latest_within_its_bound():
    recent, block = Recent(100), np.zeros(10, dtype=np.float32)
    recent.write({b"a": block, b"b": block})
    recent.read([b"a"])
    recent.write({b"c": block})
    assert recent.read([b"a", b"b", b"c"]).keys() == {b"a", b"c"}


def test_the_disk_cache_is_keyed_on_content_layer_precision_and_revision(folder, seen):
    def encoded(**options):
        RECENT.clear()
        seen.clear()
        return vectors(folder, cache=True, **options), len(seen)

    first, count = encoded()
    again, none = encoded()
    assert (count, none) == (3, 0)
    assert np.array_equal(first, again)
    assert encoded(texts=[*TEXTS, "a rug"])[1] == 1
    assert encoded(layer=3)[1] == 3
    assert encoded(runtime=Runtime("cpu", "int8"))[1] == 3
    tiny(folder, seed=1)
    assert not np.allclose(encoded()[0], first)


def test_a_damaged_cache_changes_no_score(folder, tmp_path):
    def scored():
        RECENT.clear()
        return tg.score(TEXTS, TEXTS[::-1], f"bertscore:model={folder},layer=2,cache=true")

    expected = scored()["bertscore"].segments
    (path,) = (tmp_path / "cache").iterdir()
    with closing(sqlite3.connect(path)) as database, database:
        database.execute("UPDATE vectors SET content = zeroblob(length(content))")
    assert scored()["bertscore"].segments == expected
    path.write_bytes(b"not a database" * 100)
    assert scored()["bertscore"].segments == expected
    assert any("could not be used" in warning for warning in scored().warnings)


WRITER = """
import numpy as np
from textgauge.models.encoders.store import OnDisk
disk = OnDisk()
for n in range(1, 40):
    key, block = bytes([n]), np.full((n, 64), n, dtype=np.float32)
    disk.write({key: block})
    assert np.array_equal(disk.read([key])[key], block)
assert disk.failure is None, disk.failure
"""


def test_two_processes_share_the_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("TEXTGAUGE_CACHE", str(tmp_path))
    writers = [subprocess.Popen([sys.executable, "-c", WRITER]) for _ in range(2)]
    assert [writer.wait() for writer in writers] == [0, 0]


@given(st.integers(0, 200), st.integers(4, 40), st.integers(0, 1), st.integers(0, 2))
def test_windows_supply_each_token_once(count, limit, head, tail):
    ids = np.arange(head + count + tail, dtype=np.int32)
    windows = Tokens(ids, np.zeros((len(ids), 2)), slice(head, head + count), True).windows(limit)
    assert np.concatenate([own[kept] for own, kept in windows]).tolist() == ids.tolist()
    for own, _ in windows:
        assert len(own) <= limit
        assert [*own[:head], *own[len(own) - tail :]] == [*ids[:head], *ids[head + count :]]


def test_long_text_is_cut_or_windowed(folder):
    words = ["the", "cat", "sat", "on", "a", "rug", "."] * 10
    start = vectors(folder, [" ".join(words[:30])])
    assert np.array_equal(vectors(folder, [" ".join(words)]), start)
    windowed = vectors(folder, [" ".join(words)], overflow="window")
    assert len(windowed) == 72
    assert np.array_equal(windowed[:28], start[:28])
    assert windowed[-10:] == pytest.approx(vectors(folder, [" ".join(words[-30:])])[-10:], abs=1e-5)


@pytest.mark.parametrize("model", [SMALL, "roberta-base"])
def test_offsets_point_into_the_given_text(model):
    text = "\n  Two \ud800 cafés rebuilt. "
    (tokens,) = Encoder(locate(model), CPU).split([text])
    pieces = [text[start:end] for start, end in tokens.spans[tokens.own]]
    assert (pieces[0], pieces[-2:]) == ("Two", ["rebuilt", "."])
    assert "cafés" in "".join(pieces)


def test_faulty_models_are_refused(folder, tmp_path):
    with pytest.raises(tg.InputError, match=r"no layer 7.*to 6"):
        vectors(folder, layer=7)
    for path in (tmp_path / "model").glob("tokenizer*"):
        path.unlink()
    with pytest.raises(tg.InputError, match="no tokenizer files"):
        vectors(folder)


def test_numbers_that_are_not_finite_are_refused(tmp_path):
    model = tiny(tmp_path)
    model.embeddings.word_embeddings.weight.fill_(float("inf"))
    model.save_pretrained(tmp_path)
    with pytest.raises(tg.InputError, match="not finite"):
        vectors(tmp_path)


def test_a_gpu_is_chosen_with_half_precision(monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    assert Runtime.choose(None, None) == Runtime("cuda", "float16")
    assert Runtime.choose(None, "int8") == Runtime("cpu", "int8")
    with pytest.raises(tg.InputError, match="int8 for a CPU"):
        Runtime.choose("cuda", "int8")
