"""Scoring that is stopped goes on, and never from stale work."""

import functools
import json
import os
import shutil
import signal
import subprocess
import sys
from dataclasses import dataclass

import pytest

import textgauge as tg
from tests.support.dask_cluster import ROOT
from tests.support.encoders import tiny
from tests.support.every_metric import ENGLISH, OPTIONS, damaged, inputs
from textgauge.engine import compute, pieces
from textgauge.metrics.embedding.bertscore import BertScore
from textgauge.reranking import procedure

pytestmark = pytest.mark.usefixtures("resuming")

OUTPUTS = damaged(ENGLISH)
# A blend of cheap metrics is a model that needs no PyTorch, so its processes start quickly.
BLEND = f"blend:model={ROOT / 'tests/models/format-1/blend'}"

_COMMAND = """
import os, resource, signal, sys
from textgauge.cli import main
from textgauge.metrics.learned.blend import Blend
fate, calls, statistics = sys.argv[1], [], Blend.statistics
def counted(*arguments):
    calls.append(1)
    if len(calls) == 4 and fate.startswith("SIG"):
        os.kill(os.getpid(), getattr(signal, fate))
    if len(calls) == 4 and fate == "full":
        resource.setrlimit(resource.RLIMIT_FSIZE, (20, 20))
    return statistics(*arguments)
Blend.statistics, Blend.chunk_characters = counted, 1
main(sys.argv[2:])
"""


@pytest.fixture
def computed(monkeypatch):
    """The lengths of the chunks that have been computed."""
    lengths, real = [], compute.fitted_statistics

    def counted(metric, chunk, threads):
        lengths.append(len(chunk))
        return real(metric, chunk, threads)

    monkeypatch.setattr(compute, "fitted_statistics", counted)
    return lengths


@pytest.fixture
def encoder(tmp_path, monkeypatch):
    tiny(tmp_path / "encoder", depth=2)
    monkeypatch.setattr(BertScore, "chunk_characters", 1)
    return f"bertscore:model={tmp_path / 'encoder'},layer=1"


@pytest.fixture
def command(write):
    files = write("outputs.txt", OUTPUTS), "-r", write("references.txt", ENGLISH)
    return ["score", *files, "-m", BLEND, "--segments", "-f", "json"]


def start(fate, command, seed):
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    environment = os.environ | {"PYTHONHASHSEED": str(seed)}
    return subprocess.Popen(
        [sys.executable, "-c", _COMMAND, fate, *command], env=environment, **pipes
    )


@functools.cache
def remembered(text):
    return text


def interrupt(patch, module, name, after):
    """Ctrl-C comes after this many calls of a function. Gives the list of those that ended."""
    calls, real = [], getattr(module, name)

    def counted(*arguments, **options):
        if len(calls) == after:
            raise KeyboardInterrupt
        calls.append(real(*arguments, **options))
        return calls[-1]

    patch.setattr(module, name, counted)
    return calls


def kept(cache):
    return list(cache.glob("chunks/scores/*"))


@pytest.mark.parametrize("fate", ["SIGKILL", "SIGINT", "full"])
def test_a_stopped_command_resumes(fate, command, cli, resuming, computed, monkeypatch):
    with start(fate, command, 1) as process:
        out, err = process.communicate()
    assert process.returncode == {"SIGKILL": -signal.SIGKILL, "SIGINT": 1, "full": 0}[fate]
    assert "Traceback" not in err
    assert err.count("could not be kept") == (fate == "full")
    assert len(kept(resuming)) == 3

    monkeypatch.setattr(type(tg.metric(BLEND)), "chunk_characters", 1)
    resumed = cli(*command)
    assert computed == [1, 1, 1]
    assert "note: blend resumes from finished chunks" in resumed.err
    monkeypatch.setenv("TEXTGAUGE_RESUME_MB", "0")
    assert resumed.json == cli(*command).json
    if fate == "full":
        finished = json.loads(out)
        assert "could not be kept" in finished["warnings"].pop()
        assert finished == resumed.json


def test_two_processes_share_the_cache(command, resuming):
    with start("", command, 2) as first, start("", command, 3) as second:
        outputs = [first.communicate(), second.communicate()]
    assert json.loads(outputs[0][0]) == json.loads(outputs[1][0])
    assert not any("could not be kept" in err for _, err in outputs)
    assert len(kept(resuming)) == len(OUTPUTS)


@pytest.mark.parametrize(
    "name", [*OPTIONS, "moverscore", "yisi", "wmd", "spice", "spider", "meant"]
)
def test_every_model_is_kept_with_its_warnings(name, computed, tmp_path):
    options = OPTIONS.get(name, {})
    if name in ("bertscore", "moverscore", "yisi"):
        tiny(tmp_path / "encoder", depth=2)
        options = {"model": tmp_path / "encoder", "idf": True}
        options |= {"layer": 1} if name == "bertscore" else {}
    metric, systems = tg.metric(name, **options), {"a": ["", *OUTPUTS[1:]]}

    def result():
        computed.clear()
        run = tg.evaluate(systems, metrics=metric, **inputs(ENGLISH))
        return json.dumps(run.to_dict(segments=True)), bool(computed)

    first, was_computed = result()
    assert (result(), was_computed) == ((first, False), True)


def test_an_edit_is_scored_afresh(encoder, computed):
    tg.score(OUTPUTS, ENGLISH, encoder)
    for outputs, references in (["rain", *OUTPUTS[1:]], ENGLISH), (OUTPUTS, [*ENGLISH[:5], "snow"]):
        computed.clear()
        tg.score(outputs, references, encoder)
        assert computed == [1]


def test_what_was_fitted_counts_even_where_the_texts_are_the_same(encoder, computed):
    for references in ENGLISH, [*ENGLISH[:5], "the the"]:
        computed.clear()
        tg.score(OUTPUTS, references, f"{encoder},idf=true")
        assert len(computed) == len(OUTPUTS)


def test_options_side_files_and_a_replaced_model_count(encoder, computed, write, tmp_path):
    def score(spec):
        computed.clear()
        found = tg.score(["rain"], ["a cat"], spec)["bertscore"].score
        assert computed
        return found

    first = score(encoder)
    assert score(f"{encoder},measure=recall") != first
    score(f"{encoder},precision=int8")
    baselines = [f"LAYER,P,R,F\n0,0,0,0\n1,{x},{x},{x}\n2,0,0,0\n" for x in (0.1, 0.2)]
    assert len({score(f"{encoder},baseline={write('b.csv', text)}") for text in baselines}) == 2

    weights = tmp_path / "encoder/model.safetensors"
    before = weights.stat()
    tiny(tmp_path / "other", seed=1, depth=2)
    shutil.copyfile(tmp_path / "other/model.safetensors", weights)
    os.utime(weights, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert score(encoder) != first


def test_a_model_that_is_replaced_part_way_is_refused(encoder, tmp_path, monkeypatch, resuming):
    real = compute.fitted_statistics

    def replacing(*arguments):
        tiny(tmp_path / "encoder", seed=1, depth=2)
        return real(*arguments)

    monkeypatch.setattr(compute, "fitted_statistics", replacing)
    with pytest.raises(tg.InputError, match="changed while it was scoring"):
        tg.score(OUTPUTS, ENGLISH, encoder)
    assert not kept(resuming)


def test_damaged_chunks_are_computed_again(encoder, computed, resuming):
    first = tg.score(OUTPUTS, ENGLISH, encoder)["bertscore"].score
    cut, flipped, *_ = kept(resuming)
    cut.write_bytes(cut.read_bytes()[:-8])
    flipped.write_bytes(flipped.read_bytes()[:-1] + b"\x01")
    computed.clear()
    assert tg.score(OUTPUTS, ENGLISH, encoder)["bertscore"].score == first
    assert computed == [1, 1]


def test_cheap_metrics_and_other_peoples_code_are_not_kept(encoder, resuming, tmp_path):
    @dataclass(frozen=True, kw_only=True)
    class Mine(BertScore):
        pass

    model = tmp_path / "encoder"
    own = [Mine(model=model, layer=1), tg.metric("yisi", model=model, tokenize=lambda text: text)]
    tg.score(OUTPUTS, ENGLISH, ["bleu", "cider", "meteor", *own])
    tg.score(OUTPUTS, ENGLISH, tg.metric("yisi", model=model, tokenize=remembered))
    assert not kept(resuming)


def test_a_larger_model_is_kept_in_pieces_that_resume(encoder, computed, monkeypatch, tmp_path):
    monkeypatch.setattr(BertScore, "chunk_characters", 2000)
    systems = {"a": OUTPUTS, "b": ENGLISH[::-1]}

    def segments():
        computed.clear()
        run = tg.evaluate(systems, ENGLISH, encoder)
        return [value for name in systems for value in run[name]["bertscore"].segments]

    whole = segments()
    assert computed == [len(ENGLISH)]

    size = (tmp_path / "encoder/model.safetensors").stat().st_size
    monkeypatch.setattr(pieces, "_SMALL_MODEL", size // 8)
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):  # noqa: PT012
        interrupt(patch, compute, "fitted_statistics", after=2)
        segments()
    finished = sum(computed)
    assert segments() == pytest.approx(whole, abs=1e-6)
    assert 0 < sum(computed) == len(ENGLISH) - finished


def test_reranking_resumes_and_never_from_other_settings(encoder, monkeypatch):
    groups = [list(own) for own in zip(ENGLISH, ["", *OUTPUTS[1:]], ENGLISH[::-1], strict=True)]
    mix = {f"{encoder},idf=true": 1, "ter": 0.01}

    def rerank(*arguments, **options):
        with monkeypatch.context() as patch:
            calls = interrupt(patch, procedure, "select", after=options.pop("after", None))
            return tg.rerank(*arguments, **options).to_dict(), len(calls)

    with pytest.raises(KeyboardInterrupt):
        rerank(groups, mix, after=4)
    resumed, calls = rerank(groups, mix)
    assert calls == 2
    assert rerank(groups, mix | {"ter": 0.02})[1] == 6
    assert rerank(groups, mix, include_self=False)[1] == 6
    assert rerank(groups, mix, weights=[[1, 2, 3]] * 6)[1] == 6
    assert rerank([*groups[:5], ["the", "a", "the cat"]], mix)[1] == 6  # the IDF moves
    monkeypatch.setenv("TEXTGAUGE_RESUME_MB", "0")
    assert rerank(groups, mix) == (resumed, 6)


def test_a_cache_that_cannot_be_written_is_a_warning_of_each_result(resuming):
    resuming.touch()
    groups = list(zip(OUTPUTS, ENGLISH, ENGLISH[::-1], strict=True))
    for result in tg.score(OUTPUTS, ENGLISH, BLEND), tg.rerank(groups, BLEND):
        assert sum("could not be kept" in text for text in result.warnings) == 1
