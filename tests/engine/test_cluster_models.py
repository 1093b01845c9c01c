"""Every metric on a worker that sees none of the client's files, models or caches."""

import json
import os
import shutil
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import pytest

import textgauge as tg
from tests.support.bleurt import saved, sentences
from tests.support.dask_cluster import ROOT
from tests.support.encoders import tiny
from tests.support.every_metric import ENGLISH, OPTIONS, damaged, inputs
from tests.support.tiny_models import UNDECIDED_JUDGE
from tests.support.vectors import as_text, random_vectors
from textgauge.engine.spread import on_cluster
from textgauge.metrics import registry

pytest.importorskip("torch")

_OPTIONS = OPTIONS | {
    "bertscore": {"model": "encoder", "layer": 2, "idf": True, "baseline": "baseline.csv"},
    "moverscore": {"model": "encoder", "idf": True, "stopwords": "stop.txt"},
    "yisi": {"model": "encoder"},
    "wmd": {"vectors": "vectors.txt"},
    "cider": {"counts": "counts.json"},
    "slot_error": {"synonyms": "synonyms.json"},
}


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    folder = tmp_path_factory.mktemp("client")
    tiny(folder / "encoder", depth=2)
    words = " ".join(ENGLISH).split()
    (folder / "vectors.txt").write_text(as_text(random_vectors(dict.fromkeys(words), 4)))
    (folder / "baseline.csv").write_text("LAYER,P,R,F\n0,.1,.1,.1\n1,.2,.2,.2\n2,.3,.3,.3\n")
    (folder / "stop.txt").write_text("the\n")
    (folder / "synonyms.json").write_text(json.dumps({"detail": {"salt": ["again"]}}))
    tg.fit("cider", ENGLISH).save(folder / "counts.json")
    return folder


@pytest.fixture(scope="module")
def hidden(home):
    from huggingface_hub.constants import HF_HUB_CACHE

    models = [own["model"] for own in OPTIONS.values() if not isinstance(own["model"], str)]
    parser = Path(find_spec("en_core_web_sm").origin).parent
    return [home, HF_HUB_CACHE, parser, ROOT / "tests/models", *map(os.fspath, models)]


@pytest.fixture(scope="module")
def worker(workers, hidden):
    return workers.start(hidden=hidden)


@pytest.fixture(autouse=True)
def at_home(home, monkeypatch):
    monkeypatch.chdir(home)


def received(worker):
    files = [path for path in worker.home.glob("**/textgauge/**/*") if path.is_file()]
    return {path: path.stat().st_mtime_ns for path in files}


# Meteor's index of paraphrases takes long to build in an empty cache.
@pytest.mark.parametrize("name", [name for name in registry.names() if name != "meteor15"])
def test_every_metric_gives_the_same_bits_and_warnings(name, client, worker):
    def forget_vectors():
        from textgauge.models.encoders.encoder import RECENT

        RECENT.clear()

    metric, found = tg.metric(name, **_OPTIONS.get(name, {})), []
    client.run(forget_vectors)
    forget_vectors()
    for cluster in (client, None):
        systems = {"a": damaged(ENGLISH), "b": ["", *ENGLISH[1:]]}
        run = tg.evaluate(systems, metrics=metric, **inputs(ENGLISH), threads=1, cluster=cluster)
        found.append(run.to_dict(segments=True))
    assert json.dumps(found[0]) == json.dumps(found[1])


def test_a_model_is_sent_once_and_loaded_once(client, workers, worker, home, monkeypatch):
    def loads():
        from textgauge.models.encoders.network import network_of

        return network_of.cache_info().misses

    def score():
        return tg.score(damaged(ENGLISH), ENGLISH, "bertscore:model=own,layer=1", cluster=client)

    tiny(home / "own", seed=5, depth=1)
    monkeypatch.setattr(type(tg.metric("bertscore")), "chunk_characters", 100)
    address = workers.address(worker)
    before, first, files = client.run(loads)[address], score(), received(worker)
    assert any(path.parts[-2:] == ("own", "model.safetensors") for path in files)
    assert score()["bertscore"].score == first["bertscore"].score
    assert (client.run(loads)[address], received(worker)) == (before + 1, files)

    tiny(home / "own", seed=6, depth=1)
    assert score()["bertscore"].score != first["bertscore"].score


def test_a_worker_gets_the_clients_revision_of_a_hub_model(client, worker, home, monkeypatch):
    def snapshot(cache, commit, seed):
        model = cache / "models--owner--pinned"
        tiny(model / "snapshots" / commit, seed=seed, depth=1)
        (model / "refs").mkdir(exist_ok=True)
        (model / "refs/main").write_text(commit)
        return model / "snapshots" / commit

    ours = snapshot(home / "hub", "a" * 40, 7)
    snapshot(worker.home / "hub", "b" * 40, 8)
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(home / "hub"))
    spec = "bertscore:model=owner/pinned,layer=1"
    alone, spread = (tg.score(ENGLISH[:1], ENGLISH[1:2], spec, cluster=c) for c in (None, client))
    assert "revision=aaaaaaaaaaaa" in spread["bertscore"].signature
    assert spread["bertscore"].score == pytest.approx(alone["bertscore"].score, abs=1e-6)

    # Once its own cache has that commit, nothing is sent.
    (copy,) = worker.home.glob("**/textgauge/*/models--owner--pinned")
    shutil.rmtree(copy)
    shutil.copytree(ours, worker.home / "hub" / ours.relative_to(home / "hub"))
    assert tg.score(ENGLISH[:1], ENGLISH[1:2], spec, cluster=client)["bertscore"].score
    assert not copy.exists()


def test_the_device_is_the_workers(client, worker, monkeypatch):
    """With no GPU to test on, the worker is said to have one, and then finds that it has none."""
    monkeypatch.setattr("textgauge.engine.spread._workers_devices", lambda: ["cuda", "cpu"])
    metric = tg.metric("bertscore:model=encoder,layer=1,baseline=references")
    with on_cluster(client, None):
        assert "device=cuda,precision=float16" in metric.pinned().signature
    with pytest.raises(tg.InputError, match=r"The worker tcp.* finds no cuda device"):
        tg.score(ENGLISH, ENGLISH, metric, cluster=client)


def test_reranking_with_models(client, worker):
    groups = list(zip(ENGLISH, damaged(ENGLISH), ENGLISH[::-1], strict=True))
    metrics = ["bertscore:model=encoder,layer=1,idf=true", tg.metric("bleurt", **OPTIONS["bleurt"])]
    alone, spread = (tg.rerank(groups, metrics, threads=1, cluster=own) for own in (None, client))
    assert (spread.indices, spread.warnings) == (alone.indices, alone.warnings)
    assert np.array(spread.utilities) == pytest.approx(np.array(alone.utilities), abs=1e-6)


def test_bleurts_signals(cli, client, worker, write, home):
    sizes = {"d_model": 16, "d_kv": 8, "d_ff": 16, "num_heads": 2, "num_layers": 1}
    marks = {"decoder_start_token_id": 2, "eos_token_id": 3}
    (home / "t5").mkdir()
    saved(home / "t5", "t5", "AutoModelForSeq2SeqLM", **sizes, **marks)
    rows = [{"hypothesis": text[3:], "reference": text} for text in sentences(3)]
    pairs = write("pairs.jsonl", list(map(json.dumps, rows)))
    command = ("train", "bleurt-signals", pairs, "--via", "A", "t5", "t5", "--beams", 1)
    command += ("--bertscore", "bertscore:model=encoder,layer=1", "--threads", 1)
    command += ("--entailment", Path(UNDECIDED_JUDGE), "-o")
    outputs = [pairs.with_name(f"{name}.jsonl") for name in ("alone", "spread")]
    assert cli(*command, outputs[0]).status == 0
    assert cli(*command, outputs[1], "--cluster", client.scheduler.address).status == 0
    assert outputs[0].read_text() == outputs[1].read_text()
    assert any(path.parent.name == "t5" for path in received(worker))


def test_work_from_other_libraries_is_flagged_and_not_kept(client, worker, resuming, monkeypatch):
    monkeypatch.setattr("textgauge.engine.cluster.supply.library_versions", lambda: {"torch": "0"})
    found = tg.score(ENGLISH, ENGLISH, "bertscore:model=encoder,layer=1", cluster=client)
    assert sum("and this machine has 0, so" in text for text in found.warnings) == 1
    assert not resuming.exists()


def test_a_networks_chunk_is_not_divided_among_workers(client, worker, monkeypatch):
    """Its scores would move with the batches: by up to 0.005 in int8."""
    from textgauge.engine.cluster import job
    from textgauge.engine.cluster.connection import Connection

    monkeypatch.setattr(Connection, "workers", lambda self, anew=False: [*client.nthreads()] * 3)
    sent, start = [], job._Job.start
    monkeypatch.setattr(job._Job, "start", lambda *given: sent.append(given[1]) or start(*given))
    tg.score(ENGLISH, ENGLISH, ["bertscore:model=encoder,layer=1", "chrf"], cluster=client)
    assert [len(task[0]) for task in sent if task] == [6, 2, 2, 2]
