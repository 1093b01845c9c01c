"""What users stored with a release opens in every later one.

A stored file is never written again. Those of the other formats are opened beside their readers'
tests, which also refuse a newer version.
"""

import re
from pathlib import Path
from pkgutil import resolve_name

import click
import pytest

import textgauge as tg
from textgauge.cli.train import train
from textgauge.models import folder
from textgauge.run.run import contents

HERE = Path(__file__).parent
TESTS = HERE.parent

#: The constant with each format's version, and its files for a version.
FORMATS = {
    "io.generations:FORMAT": "generation/format-{}.jsonl",
    "metrics.fitted_counts:VERSION": "promises/counts-{}",
    "models.folder:VERSION": "models/format-{}",
    "run.storage:FORMAT": "promises/run-{}.tg",
    "study.design.model:FORMAT": "study/store/format-{}.toml",
    "study.files.archive:FORMAT": "study/results/format-{}.json",
    "study.store.database:FORMAT": "study/store/format-{}.db",
    "training.bleurt.pair_files:FORMAT": "training/bleurt/format-{}.jsonl",
}
REFERENCES = [
    ("A dog runs in the park.", "The dog runs fast."),
    ("A cat sleeps on the mat.",),
    ("The café is shut today.",),
]
#: A metric's score for the system a of run-1.tg, and that less the score of b.
SCORES = {
    "chrf++": (65.5835, -4.7379),
    "rouge2": (58.4127, -15.873),
    "rougeLsum": (67.5926, -12.037),
    "rougeSU": (51.8095, -13.4815),
    "cider": (483.8331, -110.2439),
    "nist": (3.4129, -0.4152),
    "parent": (56.7776, -4.4448),
    "meteor": (69.4018, -5.1048),
    "sari": (66.6976, -1.1167),
    "distinct": (100, 0),
    "self_bleu": (10.658, -0.3265),
    "repetition": (0, 0),
    "slot_error": (25, 0),
    "pyramid": (55.5556, -44.4444),
}


@pytest.mark.parametrize(("constant", "files"), FORMATS.items())
def test_every_version_of_a_format_has_a_stored_file(constant, files):
    for version in range(1, resolve_name(f"textgauge.{constant}") + 1):
        name = files.format(version)
        assert (TESTS / name).exists(), f"Keep a small tests/{name}, and a test that opens it."


def test_every_format_is_listed():
    """The version of a cache or a checkpoint has a private name."""
    package, found = Path(tg.__file__).parent, set()
    for path in package.rglob("*.py"):
        module = ".".join(path.relative_to(package).with_suffix("").parts)
        names = re.findall(r"^(FORMAT|VERSION)\b.* = \d+$", path.read_text("utf-8"), re.MULTILINE)
        found |= {f"{module}:{name}" for name in names}
    assert found == FORMATS.keys()


def test_every_kind_of_model_has_a_stored_folder():
    kinds = set(train.list_commands(click.Context(train))) - {"bleurt-pairs", "bleurt-signals"}
    assert {path.name for path in TESTS.glob(f"models/format-{folder.VERSION}/*")} == kinds
    for path in TESTS.glob("models/format-*/*"):
        assert folder.open_model(path, path.name).card.keys() >= {"results", "warnings"}


def test_a_run_of_format_1_gives_the_scores_and_differences_that_it_gave():
    run = tg.load(HERE / "run-1.tg")
    assert (list(run), list(run["a"]), len(run.warnings)) == (["a", "b"], list(SCORES), 3)
    comparison = run.compare(samples=10)
    for name, expected in SCORES.items():
        found = run["a"][name].score, comparison.pair("a", "b", name).difference
        assert found == pytest.approx(expected, abs=1e-4), name


def test_a_run_of_format_1_keeps_every_column():
    (corpus,) = contents(tg.load(HERE / "run-1.tg")).corpora
    expected = {
        "systems": {
            "a": ("A dog runs fast.", "The cat sleeps on the mat.", "A café is open."),
            "b": ("The dog runs in the park.", "A cat sleeps.", "The café is shut."),
        },
        "ids": ("dog", "cat", "café"),
        "sources": (
            "A dog is running in the park.",
            "A cat is asleep on the mat.",
            "The café is closed today.",
        ),
        "tables": (
            (("kind", "dog"),),
            (("kind", "cat"), ("place", "mat")),
            (("café", "state", "shut"),),
        ),
        "contexts": (("Look!",), ("Hush.", "Why?"), ("Coffee?",)),
        "units": (("a dog runs", "in the park"), ("a cat sleeps",), ("the café is shut",)),
        "unit_weights": ((2, 1), (1,), (1,)),
        "unit_labels": {
            "a": (((1,), (0,)), ((1,),), ((0,),)),
            "b": (((1,), (1,)), ((1,),), ((1,),)),
        },
        "documents": ("pets", "pets", "town"),
        "tags": {"place": ("out", "in", "in")},
        "ratings": {"a": {"fluency": ((4, 5), (3,), ())}, "b": {"fluency": ((5,), (2,), (4,))}},
        "outside_scores": {"a": {"judge": (0.5, 0.75, 0.25)}, "b": {"judge": (1, 0.5, 0.125)}},
    }
    assert {name: getattr(corpus, name) for name in expected} == expected
    assert list(corpus.references) == REFERENCES


@pytest.mark.parametrize(
    ("name", "score"), [("cider", 441.08907), ("nist", 3.891696), ("parent", 86.076998)]
)
def test_counts_of_format_1_weigh_as_they_did(name, score):
    metric = tg.metric(name, counts=HERE / "counts-1" / f"{name}.json")
    found = tg.score(["A dog runs fast."], REFERENCES[:1], metric, tables=[[["kind", "dog"]]])
    assert found[name].score == pytest.approx(score)
