"""Training classifiers, and what is checked of their data."""

import numpy as np
import pytest

import textgauge as tg
from tests.support.labelled import TINY_CNN, TINY_VDCNN, WORDS, simulated
from tests.support.tiny_models import UNDECIDED_JUDGE
from textgauge.models.folder import open_model
from textgauge.training.classifiers import cnn
from textgauge.training.labelled import LabelledFiles

pytest.importorskip("torch")

QUICK = {"maps": 4, "epochs": 2, "threads": 1}


@pytest.fixture
def vectors(write, own_cache):
    rows = np.random.default_rng(0).normal(size=(len(WORDS), 6)) * 40
    words = [*WORDS[1:], "Zebra", "okapi"]  # the last two have one vector
    pairs = zip(words, [*rows, rows[-1]], strict=True)
    return write("v.txt", [" ".join([word, *map(str, row)]) for word, row in pairs])


@pytest.mark.parametrize(("kind", "settings"), [("cnn", TINY_CNN), ("vdcnn", TINY_VDCNN)])
def test_the_commands_learn_a_rule(cli, write, tmp_path, kind, settings):
    flags = [
        part for name, own in settings.items() for part in (f"--{name.replace('_', '-')}", own)
    ]
    train, test = write("a.jsonl", simulated(200)), write("b.jsonl", simulated(40, 1))
    flags += ["--test", test, "--threads", 1, "-o", tmp_path / "m", "-f", "json"]
    dev, held = cli("train", kind, train, *flags).json["results"]
    assert (dev["rows"], held["rows"], held["majority"]) == (20, 40, 0.5)
    assert held["accuracy"] >= 0.9
    assert cli("classify", tmp_path / "m", test, "-f", "json").json["accuracy"] == held["accuracy"]


def test_the_defaults_are_the_papers():
    own = cnn.CnnSettings()
    found = own.windows, own.maps, own.dropout, own.norm_limit, own.batch_size, own.epochs
    assert found == ((3, 4, 5), 100, 0.5, 3, 50, 25)
    assert (own.optimizer, own.learning_rate, own.dev_share) == ("adadelta", 1, 0.1)
    assert cnn.CnnSettings(optimizer="adam").learning_rate == 0.001


def test_each_variant_tunes_what_it_should(vectors, tmp_path):
    saved = {}
    for variant in ("static", "non-static", "multichannel"):
        settings = QUICK | {"variant": variant, "vectors": vectors, "norm_limit": 0.001}
        tg.train("cnn", simulated(120), tmp_path / variant, **settings)
        saved[variant] = open_model(tmp_path / variant).arrays()
        assert not saved[variant]["words.weight"][0].any()
        assert np.linalg.norm(saved[variant]["output.weight"], axis=1) == pytest.approx(0.001, 1e-3)
    start = saved["static"]["words.weight"]
    assert start[1:].std() == pytest.approx(0.25 / 3**0.5, rel=0.15)
    assert (saved["multichannel"]["frozen.weight"] == start).all()
    for variant in ("non-static", "multichannel"):
        assert (saved[variant]["words.weight"] != start).any()
    vectors.unlink()  # the model has what it needs, even for a word that no training text had
    zebra, okapi, other = tg.classify(tmp_path / "static", ["zebra", "Okapi", "gnu"]).probabilities
    assert zebra.tolist() == okapi.tolist() != other.tolist()


def test_vectors_from_a_model_and_an_optimiser_that_needs_every_row(tmp_path):
    trained = tg.train(
        "cnn", simulated(120), tmp_path / "m", model=UNDECIDED_JUDGE, clip=1, **QUICK
    )
    assert "100% of the training words" in str(trained)
    assert open_model(trained.folder).arrays()["words.weight"].shape[1] == 8


def test_an_interrupted_training_ends_with_the_same_model(tmp_path, monkeypatch):
    settings = TINY_CNN | QUICK | {"checkpoint_seconds": 0, "batch_size": 40}
    settings |= {"optimizer": "adadelta", "learning_rate": 1}
    whole = tg.train("cnn", simulated(120), tmp_path / "whole", **settings)

    def interrupt(self, step):
        if step.number == 4:
            raise KeyboardInterrupt
        self.network.limit_norms(3)

    with monkeypatch.context() as patch:
        patch.setattr(cnn._Cnn, "after_step", interrupt)
        with pytest.raises(KeyboardInterrupt):
            tg.train("cnn", simulated(120), tmp_path / "m", **settings)
    assert tg.train("cnn", simulated(120), tmp_path / "m", **settings).revision == whole.revision


def test_empty_short_and_long_texts_are_trained_on_or_named(tmp_path):
    odd = [{"text": text, "label": "plain"} for text in ("", "salt", "salt " * 3000)]
    settings = TINY_CNN | QUICK | {"length": 2000, "dev_share": 0}
    trained = tg.train("cnn", [*odd, *simulated(20)], tmp_path / "m", **settings)
    said = " ".join(trained.warnings)
    assert "1 empty text" in said
    assert "first 2,000 words of 1 text" in said
    assert "accuracy is not known" in str(trained)
    assert "'plain' (12), 'striped' (10)" in str(trained)


def parted(write, train, test=None, **options):
    paths = {"data": train} | ({"test": test} if test else {})
    files = {part: (str(write(part, own)),) for part, own in paths.items()}
    return LabelledFiles(**files, **options).read(0.1, 0, 0)


def test_held_out_texts_are_never_trained_on(write):
    records = simulated(200)
    copied = [record | {"text": record["text"].upper()} for record in records[:2]]
    data = parted(write, records * 2, copied)
    train, dev, test = (
        {one.text.lower() for one in own} for own in (data.train, data.dev, data.test)
    )
    assert len(train | dev | test) == len(train) + len(dev) + len(test) == 200
    assert any("overlap" in text and "data, line 1" in text for text in data.warnings)


def test_a_number_is_one_class_however_it_is_written_and_a_missing_one_is_named(write):
    rows = [f"t{i},{label}" for i, label in enumerate(["0", "1", "0.0", "1.0", "NA"] * 4)]
    data = parted(write, ["text,label", *rows], fine=True)
    assert data.labels == ("0", "1", "NA")
    assert any("'NA', on 4 texts" in text for text in data.warnings)
    assert any("--fine changed nothing" in text for text in data.warnings)


def test_trees_train_on_each_distinct_phrase_and_are_tested_on_sentences(write):
    trees = ["(1 (2 not) (3 good))", "(2 (3 good) (0 dull))"]
    data = parted(write, trees, ["(4 (3 so) (3 fine))", "(2 (2 a) (3 b))"])
    assert [one.text for one in data.train] == ["not good", "good", "dull"]
    assert [one.text for one in data.test] == ["so fine"]
    assert "1 neutral sentence" in data.warnings[0]
    assert len(parted(write, trees, fine=True, phrases=False).train) == 2


@pytest.mark.parametrize(
    ("train", "test", "message"),
    [
        (simulated(40)[::2], None, "only one class, 'plain'"),
        (simulated(40), [{"text": "a", "label": "stripd"}], "'stripd'.*test, record 1.*'striped'"),
        (simulated(40), simulated(40), "training and test texts overlap"),
        ([{"text": f"t{i}", "label": i / 7} for i in range(30)], None, "do not look like classes"),
    ],
)
def test_refused_data(write, train, test, message):
    with pytest.raises(tg.InputError, match=message):
        parted(write, train, test)


@pytest.mark.parametrize(
    ("kind", "settings", "message"),
    [
        ("cnn", {"windows": "2.5"}, "whole numbers"),
        ("cnn", {"variant": "random", "vectors": "v"}, "uses no vectors"),
        ("cnn", {"rating": "x"}, "no setting 'rating'"),
        ("cnn", {"fine": "yes"}, "True or False"),
        ("vdcnn", {"depth": 10}, "9, 17, 29 or 49"),
        ("vdcnn", {"length": 32}, "at least 64"),
    ],
)
def test_refused_settings(tmp_path, kind, settings, message):
    with pytest.raises(tg.InputError, match=message):
        tg.train(kind, simulated(20), tmp_path / "m", **settings)
