"""Training the tree networks, and using them in the commands."""

import re
import shutil

import numpy as np
import pytest

import textgauge as tg
from tests.support.labelled import CNN, WORDS, simulated
from tests.support.recursive import FORMAT_1, REVAL, TINY, rated_pairs, sentiment_trees
from tests.support.trees import conllu
from textgauge.io.brackets import parse_trees
from textgauge.io.labelled import Example
from textgauge.models.bracketing import load_bracketer
from textgauge.models.folder import open_model
from textgauge.models.recursive import shapes
from textgauge.models.recursive.texts import brackets_in, shapes_of
from textgauge.training.recursive.common import TreeTask
from textgauge.training.recursive.labelling import node_labels

pytest.importorskip("torch")

TREERNN, RNTN = FORMAT_1 / "treernn", FORMAT_1 / "rntn"
NOT_BAD = "(3 (2 (2 the) (2 barn)) (3 (2 is) (3 (2 not) (1 bad))))"


def flags(**settings):
    pairs = (TINY | settings).items()
    return [part for name, own in pairs for part in (f"--{name.replace('_', '-')}", own)]


def bare(tree):
    return " ".join(re.findall("[a-z]+", tree))


@pytest.fixture
def chains(write):
    """Writes parses of these texts, in which each word is the head of the next."""

    def parser(texts):
        words = (enumerate(text.split()) for text in dict.fromkeys(texts))
        rows = (" ".join(f"{w}/X/{i}/{'dep' if i else 'root'}" for i, w in own) for own in words)
        return str(write("chains.conllu", conllu(*rows)))

    return parser


@pytest.mark.parametrize("kind", ["treernn", "rntn", "treelstm", "childsum"])
def test_the_commands_learn_negation(cli, write, chains, tmp_path, kind):
    train, test = sentiment_trees(160), sentiment_trees(30, 1)
    given = ["--test", write("b.txt", test), "--parser", chains(map(bare, train + test)), *flags()]
    if kind == "childsum":
        kind, given = "treelstm", [*given, "--cell", kind]
    given += ["-o", tmp_path / "m", "-f", "json"]
    _, held = cli("train", kind, write("a.txt", train), *given).json["results"]
    assert min(held["accuracy"], held["all_nodes"]) > 0.85
    again = cli("classify", tmp_path / "m", tmp_path / "b.txt", "-f", "json").json
    assert again["accuracy"] == held["accuracy"]


def test_labelled_records_are_parsed_and_frozen_vectors_stay(write, chains, tmp_path, monkeypatch):
    monkeypatch.setenv("TEXTGAUGE_CACHE", str(tmp_path / "cache"))
    records = [{"text": bare(tree), "label": tree[1]} for tree in sentiment_trees(60)]
    words = [*WORDS, "good", "bad", "not", "unmet"]
    rows = np.random.default_rng(0).normal(size=(len(words), 3))
    vectors = write(
        "v.txt", [" ".join([w, *map(str, r)]) for w, r in zip(words, rows, strict=True)]
    )
    given = TINY | {"parser": chains(one["text"] for one in records), "vectors": str(vectors)}

    def table(epochs):
        settings = given | {"variant": "static", "epochs": epochs, "dev_share": 0}
        model = open_model(tg.train("rntn", records, tmp_path / str(epochs), **settings).folder)
        assert (model.config["labels"], model.config["vocabulary"][-1]) == (["1", "3"], "unmet")
        return model.arrays()["words.weight"]

    assert (table(1) == table(2)).all()
    with pytest.raises(tg.InputError, match="--learn both needs trees"):
        tg.train("treernn", records, tmp_path / "m", learn="both", **TINY)


def test_a_node_has_the_label_of_the_phrase_over_the_same_text():
    (tree,) = parse_trees("(3 (2 It) (4 (0 not) (1 bad)))", "")
    example, tokens = Example("It not bad", "positive", "", tree), shapes.tokens_of(tree)
    leaves = ["neutral", "very negative", "negative"]
    assert node_labels(example, shapes.merged(tokens, [2]), True, True)[:4] == [
        *leaves,
        "very positive",
    ]
    assert node_labels(example, shapes.merged(tokens, [1]), True, True) == [
        *leaves,
        None,
        "positive",
    ]
    assert node_labels(example, shapes.merged(tokens, [2]), True, False) == [
        *[None] * 4,
        "positive",
    ]


def test_a_treebank_gives_a_parser(cli, write, tmp_path):
    trees = [re.sub(r"\(\d", "(NP", tree) for tree in sentiment_trees(120)]
    given = [*flags(learning_rate=0.01, epochs=10), "-o", tmp_path / "m", "-f", "json"]
    (dev,) = cli("train", "treernn", write("a.txt", trees), *given).json["results"]
    assert dev["f1"] == dev["binarised_f1"] > 90
    assert (
        "without classes" in cli("train", "rntn", tmp_path / "a.txt", "-o", tmp_path / "n").refusal
    )
    assert "learnt to parse only" in cli("classify", tmp_path / "m", write("b.txt", ["a"])).refusal
    one, long = load_bracketer(open_model(tmp_path / "m")).trees([["is"], ["not"] * 3000])
    assert (len(one.nodes), len(long.nodes), long.root.end) == (1, 5999, 3000)


def test_a_malformed_tree_names_its_file_and_line(cli, write, tmp_path):
    path = write("a.txt", [*sentiment_trees(2), "(3 (2 not) (1 bad)", NOT_BAD])
    for command in (["train", "rntn", path, "-o", tmp_path / "m"], ["classify", RNTN, path]):
        assert "a.txt, line 3: the tree that starts here lacks" in cli(*command).refusal
    path = write("c.txt", ["good", "(3 (2 not) (1 bad)"])
    assert "c.txt, line 2: the tree that" in cli("classify", RNTN, path).refusal
    path = write("b.txt", [NOT_BAD, "(3 (2 not) (1 bad)"])
    assert "segment 2" in cli("score", path, "-m", f"attribute:model={RNTN},label=positive").refusal


@pytest.mark.parametrize("kind", ["treernn", "rntn", "treelstm"])
def test_format_1_reads_brackets_and_raw_text_alike(kind):
    texts = [NOT_BAD, "The barn is not bad", "the barn is bad", "", "good", "not " * 1100]
    found = tg.classify(FORMAT_1 / kind, texts, parser=TREERNN)
    assert found.labels[:3] + found.labels[4:5] == ["positive", "positive", "negative", "positive"]
    assert (found.probabilities[0] == found.probabilities[1]).all()
    alone = tg.classify(FORMAT_1 / kind, texts[2:3], parser=TREERNN)
    assert (alone.probabilities[0] == found.probabilities[2]).all()


def test_explain_draws_the_tree(cli, write):
    given = [
        write("a.txt", [NOT_BAD, "bad"]),
        "-m",
        f"attribute:model={RNTN},label=positive,parser={TREERNN}",
    ]
    drawn = re.sub(r" [01]\.\d\d  ", ": ", cli("explain", *given).out)
    assert "  tree         positive: the barn is not bad\n" in drawn
    assert "\n                  └─ positive: not bad\n" in drawn
    assert "\n                     └─ negative: bad\n" in drawn


def test_the_parser_is_part_of_the_revision(chains):
    def revision(parser):
        return tg.metric("attribute", model=RNTN, label="positive", parser=parser).pinned().revision

    assert len({revision(TREERNN), revision(chains(["a b"])), revision(chains(["a b c"]))}) == 3
    with pytest.raises(tg.InputError, match="reads no trees"):
        tg.classify(CNN, ["a"], parser=TREERNN)
    with pytest.raises(tg.InputError, match="needs dependencies"):
        tg.score(["a"], ["a"], tg.metric("reval", model=REVAL, parser=TREERNN))


def test_reval_learns_from_sicks_files_and_scores_as_it_was_judged(cli, write, chains, tmp_path):
    def sick(name, pairs):
        rows = ("\t".join(map(str, [i, *pair.values(), "NEUTRAL"])) for i, pair in enumerate(pairs))
        header = "pair_ID\tsentence_A\tsentence_B\trelatedness_score\tentailment_judgment"
        return write(name, [header, *rows])

    train, test = rated_pairs(200), rated_pairs(30, 1)
    outputs, references, ratings = zip(*(pair.values() for pair in test), strict=True)
    parser = chains(pair[side] for pair in train + test for side in ("hypothesis", "reference"))
    given = [sick("a.txt", train), "--test", sick("b.txt", test), "--parser", parser, *flags()]
    _, held = cli("train", "reval", *given, "-o", tmp_path / "m", "-f", "json").json["results"]
    metric = tg.metric("reval", model=tmp_path / "m")
    scores = tg.score(outputs, references, metric)["reval"].segments
    assert np.corrcoef(scores, ratings)[0, 1] == pytest.approx(held["pearson"])
    assert held["pearson"] > 0.6
    both = [[references[1], references[0]], references[:2], references[:1]]
    best = tg.score([outputs[0], outputs[0], ""], both, metric)["reval"].segments
    assert list(best) == [metric.pairwise(outputs[:1], references[:2]).max()] * 2 + [1]


def test_reval_keeps_the_scale_of_other_ratings(chains, tmp_path):
    pairs = [pair | {"adequacy": 25 * pair["adequacy"] - 25} for pair in rated_pairs(100)]
    parser = chains(pair[side] for pair in pairs for side in ("hypothesis", "reference"))
    folder = tg.train(
        "reval", pairs, tmp_path / "m", parser=parser, rating="adequacy", **TINY
    ).folder
    same = pairs[0]["reference"]
    found = tg.score([same, ""], [same, same], tg.metric("reval", model=folder))
    assert found["reval"].segments[1] == 0
    assert 50 < found["reval"].segments[0] <= 100
    assert any("was trained on 1 of the 2" in warning for warning in found.warnings)


@pytest.mark.parametrize("parser", ["span-parser", "biaffine"])
def test_a_parser_trained_here_gives_the_trees(parser):
    texts, name = ["It isn't bad. Rain fell.", "good", " "], str(FORMAT_1 / parser)
    two, one, empty = shapes_of(texts, [None] * 3, name, binary=True)
    assert "".join(token.form for token in two.tokens) == "Itisn'tbad.Rainfell."
    assert (len(two.nodes), len(one.nodes), empty) == (2 * len(two.tokens) - 1, 1, shapes.EMPTY)


def test_asides_are_prose_and_trees_among_prose_get_a_warning():
    prose = ["(Sorry (not sorry))", "((I agree))", "((so bad))", "(OK (not good))", "( 2 stars)"]
    assert not any(map(brackets_in, prose))
    assert all(
        map(
            brackets_in,
            ["(ROOT (UH Yes))", "(s (n I) (v go))", "( (S (NP-sbj Il) (VPinf va) (. .)) )"],
        )
    )
    metric = tg.metric("attribute", model=RNTN, label="positive", parser=TREERNN)
    for texts, mixed in ((["good", "(2 stars)"], True), ([NOT_BAD, "", "(3 good)"], False)):
        for found in (tg.classify(RNTN, texts, parser=TREERNN), tg.score(texts, None, metric)):
            assert any("read as a tree" in warning for warning in found.warnings) == mixed


def test_a_training_text_is_known_in_its_brackets():
    texts = sentiment_trees(3)
    scored = tg.score(texts, None, tg.metric("attribute", model=RNTN, label="positive"))
    for found in (scored, tg.classify(RNTN, texts)):
        assert any("On this overlap" in warning for warning in found.warnings)


def test_reval_knows_a_pair_the_other_way_round(chains, tmp_path):
    pairs = rated_pairs(40)
    turned = pairs[1] | {"hypothesis": pairs[1]["reference"], "reference": pairs[1]["hypothesis"]}
    dev = [turned, *rated_pairs(12, 1)]
    parser = chains(pair[side] for pair in pairs + dev for side in ("hypothesis", "reference"))
    given = TINY | {"epochs": 1, "parser": parser, "rating": "adequacy", "dev": dev}
    trained = tg.train("reval", pairs, tmp_path / "m", **given)
    assert any("the other way round" in warning for warning in trained.warnings)
    metric = tg.metric("reval", model=trained.folder)
    found = tg.score([pairs[2]["reference"]], [pairs[2]["hypothesis"]], metric)
    assert any("was trained on 1 of" in warning for warning in found.warnings)


@pytest.mark.parametrize("kind", ["treernn", "rntn", "treelstm", "reval"])
def test_resuming_gives_the_same_model(kind, write, chains, tmp_path, monkeypatch):
    given = TINY | {"epochs": 2, "optimizer": "adagrad", "dropout": 0.2, "checkpoint_seconds": 0}
    data, steps = write("a.txt", sentiment_trees(40)), []
    if kind == "reval":
        data = rated_pairs(40)
        parser = chains(pair[side] for pair in data for side in ("hypothesis", "reference"))
        given |= {"parser": parser, "rating": "adequacy", "dev_share": 0.3}

    def stop_once(_task, step):
        steps.append(step.number)
        if len(steps) == 2:
            raise KeyboardInterrupt

    whole = tg.train(kind, data, tmp_path / "whole", **given)
    monkeypatch.setattr(TreeTask, "after_step", stop_once)
    with pytest.raises(KeyboardInterrupt):
        tg.train(kind, data, tmp_path / "m", **given)
    assert tg.train(kind, data, tmp_path / "m", **given).revision == whole.revision
    assert steps == [0, 1, 1, 2, 3]


@pytest.mark.parametrize("kind", ["rntn", "reval"])
def test_a_relative_parser_is_found_from_anywhere(kind, tmp_path, monkeypatch):
    shutil.copytree(FORMAT_1 / "shift-reduce", tmp_path / "project" / "parser")
    monkeypatch.chdir(tmp_path / "project")
    long = "rain , " * 101
    if kind == "reval":
        data, label = rated_pairs(40), {}
        data[0]["hypothesis"], given = long, {"rating": "adequacy", "dev_share": 0.3}
    else:
        data, label = [*simulated(40), {"text": long, "label": "plain"}], {"label": "plain"}
        given = {"dev_share": 0}
    trained = tg.train(kind, data, "models/m", parser="parser", **TINY | given | {"epochs": 1})
    assert any("over 200 words in 1 " in warning for warning in trained.warnings)

    def scored(model):
        metric = tg.metric("reval" if kind == "reval" else "attribute", model=model, **label)
        (found,) = tg.score(["the rain fell"], ["rain fell"], metric).values()
        return found.score

    before = scored("models/m")
    shutil.copytree("models/m", "alone")  # not beside its parser, which is found as it was typed
    assert scored("alone") == before
    monkeypatch.chdir(tmp_path)
    (tmp_path / "project").rename("moved")
    assert scored("moved/models/m") == before
