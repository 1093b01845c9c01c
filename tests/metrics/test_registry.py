"""Names, specs, options and plug-ins."""

import dataclasses
import sys

import pytest

import textgauge as tg
from textgauge.metrics import registry
from textgauge.metrics.overlap.bleu import Bleu


@pytest.mark.parametrize(
    ("spec", "message"),
    [
        ("blue", "Did you mean 'bleu'"),
        ("rouge-l", "Did you mean 'rougeL'"),
        ("bleu:lowercas=true", "Did you mean 'lowercase'"),
        ("bleu:tokenize=13b", "Did you mean '13a'"),
        ("bleu:order=0", "a whole number from 1 to 100"),
        ("bleu:order=2.5", "a whole number"),
        ("bleu:order=1e999", "a whole number"),
        ("chrf:beta=nan", "a number"),
        ("bleu:lowercase=maybe", "true, false"),
        ("bleu:lowercase", "has no value"),
        ("bleu=4", "no colon"),
        ("bleu:order=2,order=3", "twice"),
        ("bleu:order=2,max_order=3", "twice"),
        ("bleu:weights=1/1", "add up to 2"),
        ("bleu:order=3,weights=0.5/0.5", "2 weights for order=3"),
        ("bleu:smooth_value=1", "no effect"),
        ("bleu:smooth=floor,smooth_value=9", "floor from 0 to 1"),
        ("rouge", "ROUGE is a family"),
        ("nrefs:1|case:mixed|tok:13a", "sacreBLEU's signatures"),
        ("bleu:tokenize=spm", "spm_model=FILE"),
        ("bleu:v=99", "Upgrade textgauge"),
        ("chrf:char_order=0", "nothing to count"),
        ("", "No metric"),
        ([4], "named by a string"),
    ],
)
def test_a_bad_spec_is_refused_with_its_remedy(spec, message):
    with pytest.raises(tg.InputError, match=message):
        tg.score(["a"], ["a"], spec)


@pytest.mark.parametrize(
    "options", [{"order": True}, {"lowercase": 2}, {"weights": 1}, {"smooth": None}]
)
def test_a_value_of_the_wrong_type_is_refused(options):
    with pytest.raises(tg.InputError, match="cannot be"):
        tg.metric("bleu", **options)


def test_results_are_keyed_by_name_unless_it_is_used_twice():
    found = tg.score(["a b"], ["a c"], ["BLEU:order=1,bleu:order=2,ROUGEL", "chrf++", "chrf++"])
    assert list(found) == ["BLEU:order=1", "bleu:order=2", "rougeL", "chrf++"]
    assert found["rougel"] is found["rougeL"] is found[found["rougeL"].signature]
    with pytest.raises(KeyError, match="only BLEU:order=1"):
        found["ter"]


def test_options_are_frozen_and_the_same_however_they_are_written():
    metric = tg.metric("bleu: Lowercase = YES, smooth-method=floor", weights=[0.5, 0.5])
    assert metric == tg.metric("bleu:lowercase=true,smooth=floor,smooth_value=0.1,weights=.5/.5")
    with pytest.raises(dataclasses.FrozenInstanceError):
        metric.order = 3


def test_an_older_signature_runs_with_a_warning(monkeypatch):
    signature = tg.metric("bleu:order=1").signature
    monkeypatch.setattr(Bleu, "version", 2)
    found = tg.score(["a"], ["a"], signature)
    assert found["bleu"].signature.endswith("v=2")
    assert "names version 1" in found.warnings[0]


def test_a_missing_extra_names_its_install_command(monkeypatch, write):
    monkeypatch.setitem(sys.modules, "sentencepiece", None)
    metric = tg.metric("bleu:tokenize=spm", spm_model=write("a.model", "pieces"))
    with pytest.raises(tg.InputError, match=r"pip install 'textgauge\[spm\]'"):
        tg.score(["a"], ["a"], metric)


PLUGIN = '''
from dataclasses import dataclass
import numpy as np
import textgauge as tg

@dataclass(frozen=True, kw_only=True)
class Exact(tg.Metric):
    """Share of outputs that equal a reference."""

    strip: bool = False

    def statistics(self, corpus, threads):
        clean = str.strip if self.strip else str
        return np.array([
            [[clean(text) in references, 1] for text, references in zip(texts, corpus.references)]
            for texts in corpus.systems.values()
        ])

    def from_totals(self, totals):
        return 100 * totals[..., 0] / totals[..., 1]
'''


def test_another_package_adds_a_metric(write, monkeypatch, cli, request):
    module = write("exact_plugin.py", PLUGIN)
    write("exact_plugin-1.dist-info/METADATA", ["Name: exact-plugin", "Version: 1"])
    entries = ["[textgauge.metrics]", "exact = exact_plugin:Exact", "broken = exact_plugin:np"]
    write("exact_plugin-1.dist-info/entry_points.txt", entries)
    monkeypatch.syspath_prepend(module.parent)
    registry._plugins.cache_clear()
    request.addfinalizer(registry._plugins.cache_clear)

    found = tg.score(["a ", "b"], ["a", "c"], "exact:strip=true")["exact"]
    assert (found.score, found.segments, found.signature) == (50, [100, 0], "exact:strip=true,v=1")
    assert tg.metric("exact").pairwise(["a", "b"], ["b"]).tolist() == [[0], [100]]
    listing = cli("metrics")
    assert "Share of outputs" in listing.out
    assert "broken comes from exact_plugin:np" in listing.err
