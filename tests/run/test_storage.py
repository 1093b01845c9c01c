import json
import random
import zipfile
from dataclasses import replace
from pathlib import Path

import pytest

import textgauge as tg
from tests.support.example import REFERENCES, SYSTEMS, TABLES
from textgauge.run import storage
from textgauge.run.api import choose_metrics, run_metrics
from textgauge.run.run import contents
from textgauge.validation import build_corpus


@pytest.fixture
def saved(tmp_path):
    path = tmp_path / "example.tg"
    tg.evaluate(SYSTEMS, REFERENCES, "bleu,rougeL", tables=TABLES).save(path)
    return path


def rewrite(path, change):
    with zipfile.ZipFile(path) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    manifest = json.loads(members[storage.MANIFEST])
    change(manifest, members)
    members[storage.MANIFEST] = json.dumps(manifest)
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in members.items():
            archive.writestr(name, content)


def test_everything_comes_back(tmp_path):
    corpus = build_corpus(
        {"a \udc80": ["x \ud800 y\0", ""], "b": ["渡 x", "z\n"]},
        [["x y", ""], ["z", "w"]],
        ids=["one", "two"],
        sources=["s", "t"],
        tables=[[["k", "v"]], [["h", "r", "t"]]],
        contexts=[["hi", "yes"], []],
        units=[["u"], ["v"]],
        documents=["d", "e"],
        tags={"domain": ["news", "chat"]},
    )
    corpus = replace(
        corpus,
        lower_is_better=("q",),
        ratings={"b": {"q": ((1.0, 2.5), ())}},
        outside_scores={"b": {"o": (0.5, 1.0)}},
    )
    other = build_corpus({"c": ["x"]}, ["x y"], ids=["one"])
    metrics = choose_metrics(["ter", tg.metric("rouge1", tokenize=str.split)], None, None)
    run = run_metrics([corpus, other], metrics, 1)
    run.save(tmp_path / "run")

    loaded = tg.load(tmp_path / "run")
    assert loaded.to_dict(segments=True) == run.to_dict(segments=True)
    assert loaded.compare().to_dict() == run.compare().to_dict()
    for ours, theirs in zip(contents(loaded).corpora, [corpus, other], strict=True):
        assert list(ours.references) == list(theirs.references)
        assert vars(ours) | {"references": None} == vars(theirs) | {"references": None}


def test_a_run_of_format_1_opens():
    run = tg.load(Path(__file__).parent / "format-1.tg")
    assert list(run) == ["fluent", "template", "terse"]
    again = tg.evaluate(
        contents(run).corpora[0].systems, contents(run).corpora[0].references, list(run["terse"])
    )
    for key, score in run["terse"].items():
        assert score.segments == pytest.approx(again["terse"][key].segments)
        assert score.interval == pytest.approx(again["terse"][key].interval)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda manifest, _: manifest.update(format=2), "format 2, from a newer textgauge"),
        (lambda manifest, _: manifest["metrics"].update(bleu="bleu:v=9"), "Upgrade textgauge"),
        (lambda manifest, _: manifest["metrics"].update(bleu="future:v=1"), "cannot rebuild"),
        (
            lambda manifest, _: manifest["scores"]["terse"]["bleu"].update(score=99),
            "does not follow",
        ),
        (lambda manifest, _: manifest["scores"].pop("terse"), "damaged"),
        (lambda _, members: members.pop("0/segments-1.npy"), "damaged"),
        (
            lambda _, members: members.update({"0/statistics-0.npy": members["0/segments-0.npy"]}),
            "damaged",
        ),
        (lambda _, members: members.update({"0/corpus.json": "[" * 100_000}), "damaged"),
    ],
)
def test_a_changed_run_is_refused(saved, change, message):
    rewrite(saved, change)
    with pytest.raises(tg.InputError, match=f"example.tg.*{message}"):
        tg.load(saved)


def test_damage_is_refused_or_harmless(saved):
    content, expected = saved.read_bytes(), tg.load(saved).to_dict(segments=True)
    rng, refused = random.Random(0), 0
    for _ in range(300):
        place = rng.randrange(len(content))
        rest = content[place + 1 :] if rng.random() < 0.8 else b""
        saved.write_bytes(content[:place] + bytes([content[place] ^ rng.randint(1, 255)]) + rest)
        try:
            assert tg.load(saved).to_dict(segments=True) == expected
        except tg.InputError:
            refused += 1
    assert refused > 250


def test_a_failed_save_leaves_the_old_run_and_nothing_else(saved, monkeypatch):
    run, before = tg.load(saved), saved.read_bytes()

    def fail(value):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(storage, "_fields", fail)
    with pytest.raises(tg.InputError, match="No space left"):
        run.save(saved)
    assert [path.read_bytes() for path in saved.parent.iterdir()] == [before]
