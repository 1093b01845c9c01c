import json
from pathlib import Path

import pytest

import textgauge as tg
from tests.support.treebanks import dependencies, phrases
from tests.support.trees import conllu
from textgauge.io.conllu import parse_conllu
from textgauge.io.treebanks import parse_treebank
from textgauge.models.bracketing import load_bracketer
from textgauge.models.folder import open_model
from textgauge.models.parsers.loading import load_parser
from textgauge.models.parsers.texts import split_text
from textgauge.models.parsers.tokens import Tokenizer
from textgauge.run.parse import procedure
from textgauge.training.parsers.networks import _Parsing
from textgauge.training.parsers.reranker import _Reranking

pytest.importorskip("torch")

FORMAT_1 = Path(__file__).parents[1] / "models" / "format-1"
TINY = {"dimensions": 12, "hidden": 12, "layers": 1, "dropout": 0, "learning_rate": 0.03}
BRIEF = {"steps": 45, "batch_size": 16, "evaluate_every": 45, "threads": 1}
MODELS = {
    "biaffine": ("biaffine", {"arc_size": 12, "label_size": 8}),
    "tree-crf": ("biaffine", {"arc_size": 12, "label_size": 8, "loss": "crf"}),
    "shift-reduce": ("shift-reduce", {"units": 12, "learning_rate": 0.01}),
    "span-crf": ("span-parser", {"units": 24}),
    "span-margin": ("span-parser", {"units": 24, "loss": "margin"}),
}
CROSSING = "a/DET/3/det see/VERB/0/root hat/NOUN/2/obj"
LONG = "cats , " * 101
SENTENCE = "foxs like the cat with a hat."
#: Its score under each of the stored models.
STORED = {
    "biaffine": -16.4114,
    "shift-reduce": -14.6621,
    "span-parser": -1.7399,
    "reranker": -16.3633,
}


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    folder = tmp_path_factory.mktemp("parsers")
    for name, part in {
        "train": slice(110),
        "dev": slice(110, 125),
        "test": slice(125, None),
    }.items():
        extra = conllu(CROSSING) if name == "train" else []
        (folder / f"{name}.conllu").write_text("\n".join(dependencies(part) + extra))
        (folder / f"{name}.mrg").write_text("\n".join(phrases(part)))
    return folder


def train(home, name, output, **changes):
    kind, settings = MODELS[name]
    suffix = "mrg" if kind == "span-parser" else "conllu"
    held = {part: home / f"{part}.{suffix}" for part in ("dev", "test")}
    settings = held | TINY | BRIEF | settings | changes
    return tg.train(kind, home / f"train.{suffix}", output, **settings)


@pytest.fixture(scope="module")
def models(home):
    return {name: train(home, name, home / name) for name in MODELS}


@pytest.mark.parametrize("name", MODELS)
def test_each_parser_learns_and_its_folder_scores_the_same(name, models, home, cli):
    measure, gold = ("f1", "test.mrg") if "span" in name else ("las", "test.conllu")
    found = cli("parse", home / name, home / gold, "--score", "--format", "json").json
    assert found["scores"][0][measure] == models[name].results[-1][measure] > 95


def test_non_projective_sentences_are_counted(models):
    for name, left_out in {"biaffine": False, "tree-crf": True, "shift-reduce": True}.items():
        assert models[name].card["non_projective"] == 1
        assert any("non-projective: 1 sentence" in w for w in models[name].warnings) == left_out


def test_raw_text_gets_tokens_tags_and_lemmas(models, home, cli, write):
    path = write("a.txt", ["Cats see the dog. Dogs don't.", "", "dogs"])
    done = cli("parse", home / "biaffine", path)
    first, second, third = parse_conllu(done.out, "")
    assert first.comments == ("# sent_id = 1-1", "# text = Cats see the dog.")
    assert first.rows[0] == ("1", "Cats", "cat", "NOUN", "_", "Number=Plur", "2", "nsubj", "_", "_")
    assert first.rows[3].misc == "SpaceAfter=No"
    assert [row.form for row in second.rows] == ["Dogs", "don't", "do", "n't", "."]
    assert (third.comments[0], third.heads) == ("# sent_id = 3-1", (0,))
    assert "1 line with no words: 2" in done.err
    again = cli("parse", home / "biaffine", write("b", done.out))
    assert again.out == done.out


def test_trees_keep_to_the_lines_of_their_sentences(models, home, cli, write):
    path = write("a.txt", ["cats see the dog.", "", "(a) cat. A dog"])
    first, empty, last = cli(
        "parse", home / "span-crf", path, "--input", "sentences"
    ).out.splitlines()
    assert first == "(S (NP (NX (NNS cats))) (VP (VBP see) (NP (DT the) (NN dog))) (. .))"
    assert not empty
    assert parse_treebank(last, "", "constituency")[0].words[:3] == ("-LRB-", "a", "-RRB-")
    (tree,) = load_bracketer(open_model(home / "span-crf")).trees([["(", "cats"]])
    assert (tree.words, tree.root.end) == (("(", "cats"), 2)


@pytest.mark.parametrize("name", ["biaffine", "tree-crf", "shift-reduce", "span-crf"])
def test_empty_short_and_very_long_input(name, models, home, cli, write):
    assert cli("parse", home / name, write("empty.txt", "")).out == ""
    done = cli("parse", home / name, write("a.txt", ["cat", "cats , " * 210]), "--input", "words")
    found = parse_treebank(done.out, "", "constituency" if "span" in name else "dependency")
    assert [len(one.words) for one in found] == [1, 420]
    assert "span" in name or found[1].heads.count(0) == 1
    assert "1 sentence had over 200 words" in done.err


@pytest.mark.parametrize("name", ["biaffine", "span-crf"])
def test_lists_are_distinct_ordered_and_the_same_in_any_batch(name, models, home, cli, write):
    def ranked(*lines):
        options = ("--k-best", 4, "--format", "json")
        return cli("parse", home / name, write("a", list(lines)), *options).json["sentences"][0]

    alone, beside = ranked(SENTENCE)["parses"], ranked(SENTENCE, "cat " * 30)["parses"]
    scores = [one.pop("score") for one in alone]
    assert scores == sorted(scores, reverse=True)
    assert [one.pop("score") for one in beside] == pytest.approx(scores, abs=1e-3)
    assert alone == beside
    assert len(set(map(json.dumps, alone))) == 4


@pytest.mark.parametrize(
    ("name", "suffix", "measure"), [("biaffine", "conllu", "las"), ("span-crf", "mrg", "f1")]
)
def test_a_reranker_mends_a_weak_parser(name, suffix, measure, home, cli, tmp_path):
    train(home, name, tmp_path / "weak", steps=12)
    files = [home / f"{part}.{suffix}" for part in ("train", "dev", "test")]
    options = ["--dev", files[1], "--test", files[2], "--learning-rate", 0.3, "--format", "json"]
    options += ["--threads", 1]
    done = cli(
        "train", "reranker", files[0], "--parser", tmp_path / "weak", "-o", tmp_path / "r", *options
    )
    first, reranked, oracle = (row[measure] for row in done.json["results"][3:])
    assert first < reranked <= oracle
    scored = cli("parse", tmp_path / "r", files[2], "--score", "--format", "json").json
    assert scored["scores"][0][measure] == reranked


def test_a_folder_stands_in_for_spacy(models, home):
    metric = tg.metric("spice", parser=str(home / "biaffine"))
    result = tg.score(["cats see the dog.", ""], ["cats see the fox.", "dogs"], metric)["spice"]
    assert list(result.segments) == pytest.approx(
        [100 / 3, 0]
    )  # only the cat, of three tuples each
    assert models["biaffine"].revision in result.signature
    with pytest.raises(tg.InputError, match=r"span-parser.*not biaffine"):
        tg.score(["cats"], ["cats"], tg.metric("spice", parser=str(home / "span-crf")))


def test_training_repeats_and_starts_from_vectors(home, tmp_path, write):
    vectors = write("v.txt", ["cat 1 0 0", "dog 0 1 0", "otter 1 1 0", "the 0 0 1"])
    first, second = (train(home, "biaffine", tmp_path / n, steps=2, vectors=vectors) for n in "ab")
    assert first.revision == second.revision
    assert first.card["data"]["vectors"] == "v.txt"
    assert "otter" in open_model(first.folder).config["vector_words"]


def test_refusals_and_cautions(models, home, cli, write, tmp_path):
    trees, rows, out = home / "train.mrg", home / "train.conllu", ("-o", tmp_path / "m")
    assert "holds bracketed trees" in cli("train", "biaffine", trees, *out).refusal
    assert (
        "bad.mrg, line 2" in cli("train", "span-parser", write("bad.mrg", "\n(S (A"), *out).refusal
    )
    assert "no sentences" in cli("train", "shift-reduce", write("empty", ""), *out).refusal
    assert "also held out" in cli("train", "biaffine", rows, "--test", rows, *out).refusal
    assert "no list" in cli("parse", home / "shift-reduce", rows, "--k-best", 2).refusal
    assert "--score needs gold" in cli("parse", home / "biaffine", trees, "--score").refusal
    assert "trained on 110 of" in cli("parse", home / "span-crf", trees, "--score").err


@pytest.mark.parametrize(("kind", "expected"), STORED.items())
def test_a_folder_of_format_1_parses_as_it_did(kind, expected):
    parser = load_parser(FORMAT_1 / kind)
    ((score, _),) = parser.candidates([parser.tokenizer.words(SENTENCE)], None)[0]
    assert score == pytest.approx(expected, abs=1e-3)


@pytest.mark.parametrize("name", ["tree-crf", "shift-reduce", "span-margin", "reranker"])
def test_resuming_gives_the_same_parser(name, home, tmp_path, monkeypatch):
    task = _Reranking if name == "reranker" else _Parsing
    settings = {"steps": 4, "epochs": 4, "checkpoint_seconds": 0, "threads": 1}

    def run(output):
        if name != "reranker":
            return train(home, name, output, dropout=0.2, **settings)
        parser = FORMAT_1 / "biaffine"
        return tg.train(name, home / "dev.conllu", output, parser=parser, dev_share=0, **settings)

    whole, loss, calls = run(tmp_path / "whole"), task.loss, []

    def failing_once(self, batch, step):
        calls.append(step)
        if len(calls) == 3:
            raise KeyboardInterrupt
        return loss(self, batch, step)

    monkeypatch.setattr(task, "loss", failing_once)
    with pytest.raises(KeyboardInterrupt):
        run(tmp_path / "m")
    assert run(tmp_path / "m").revision == whole.revision
    assert len(calls) == 5


def test_a_treernn_parses(cli, write):
    path = write("a.txt", [SENTENCE, "", "cats"])
    written = cli("parse", FORMAT_1 / "treernn", path).out
    first, second = parse_treebank(written, "", "constituency")
    assert (" ".join(first.words), second.words) == ("foxs like the cat with a hat .", ("cats",))
    found = cli("parse", FORMAT_1 / "treernn", path, "--format", "json").json
    assert found["sentences"][0]["parses"][0]["score"] is None


def test_gold_without_tags_or_relations_gives_no_false_figure(home, cli, write, tmp_path):
    bare = write("a.conllu", conllu("owls/_/2/_ hoot/_/0/_"))
    scored = cli("parse", FORMAT_1 / "biaffine", bare, "--score", "--format", "json").json
    assert "upos" not in scored["scores"][0]
    assert "2 words with _ for a relation" in scored["warnings"][0]
    held = ("--dev", home / "dev.conllu", "--test", bare, "--steps", 1, "--threads", 1)
    done = cli("train", "shift-reduce", home / "train.conllu", *held, "-o", tmp_path / "m")
    assert "Use UAS" in done.err
    assert "upos" in done.out


def test_an_earlier_lists_scores_are_not_carried_over(cli, write):
    listed = cli("parse", FORMAT_1 / "reranker", write("a.txt", [SENTENCE]), "--k-best", 1).out
    path = write("a.conllu", listed)
    assert cli("parse", FORMAT_1 / "biaffine", path, "--k-best", 1).out.count("# score") == 1
    assert "# score" not in cli("parse", FORMAT_1 / "biaffine", path).out


def test_text_that_starts_like_a_tree_gets_the_remedy(cli, write):
    path = write("a.txt", ["(See (a b)) and more."])
    assert "--input text" in cli("parse", FORMAT_1 / "biaffine", path).refusal


@pytest.mark.parametrize(
    "parts",
    [["(The dog (a pug) barks.)"], ["(It (a) ran.)", "Cats sat."], ["It ran.", '"Go," I said.']],
)
def test_closing_marks_stay_with_their_sentence(parts):
    found = split_text(" ".join(parts), Tokenizer({}))
    assert [one.comments[0].removeprefix("# text = ") for one in found] == parts


@pytest.mark.parametrize("kind", ["biaffine", "span-parser"])
@pytest.mark.parametrize("k_best", [None, 2])
def test_python_parses_as_the_command_does(kind, k_best, cli, write):
    texts = ["Cats see the dog. Dogs run.", "", SENTENCE]
    command = ("parse", FORMAT_1 / kind, write("a.txt", texts), *["--k-best", 2] * bool(k_best))
    found = tg.parse(FORMAT_1 / kind, texts, k_best=k_best)
    assert "".join(found.trees) == cli(*command).out
    assert ["Dogs" in one for one in found.trees] == [True, False, False]
    assert found.warnings == ["There are no words in 1 text: texts[1]."]
    lines = [one["line"] for one in found.to_dict()["sentences"]]
    assert lines == [1, 1, 2, 3]


def test_a_text_with_line_breaks_is_one_text():
    (tree,) = tg.parse(FORMAT_1 / "biaffine", ["cats see.\nDogs run."], input="sentences").trees
    (sentence,) = parse_conllu(tree, "")
    assert sentence.comments[1] == "# text = cats see. Dogs run."


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"model": None}, "model is None"),
        ({"model": FORMAT_1 / "cnn"}, "kind 'cnn'"),
        ({"texts": "cats"}, "texts"),
        ({"input": "conllu"}, "input is 'conllu'"),
        ({"k_best": 0}, "k_best is 0"),
        ({"threads": 0}, "threads cannot be 0"),
    ],
)
def test_python_refuses_bad_arguments(change, message):
    with pytest.raises(tg.InputError, match=message):
        tg.parse(**{"model": FORMAT_1 / "biaffine", "texts": ["cats"]} | change)


def test_long_sentences_are_counted_over_the_whole_input(monkeypatch):
    monkeypatch.setattr(procedure, "_AT_ONCE", 1)
    (warning,) = tg.parse(FORMAT_1 / "shift-reduce", [LONG, LONG]).warnings
    assert warning.startswith("2 sentences had over 200 words")


@pytest.mark.parametrize(
    ("name", "parser", "options"),
    [
        ("spice", "biaffine", {}),
        ("reval", "biaffine", {"model": FORMAT_1 / "reval"}),
        ("attribute", "biaffine", {"model": FORMAT_1 / "rntn", "label": "positive"}),
        ("attribute", "span-parser", {"model": FORMAT_1 / "rntn", "label": "positive"}),
    ],
)
def test_a_metric_says_that_it_parsed_in_pieces(name, parser, options):
    metric = tg.metric(name, parser=FORMAT_1 / parser, **options)
    for _ in range(2):  # the second time, the parses are remembered
        found = tg.score(["Cats run. " * 80, LONG], ["cats", "dogs"], metric)
        assert sum("over 200 words in segment 2." in text for text in found.warnings) == 1


def test_a_treernn_knows_its_training_sentences(home, cli, tmp_path):
    settings = {"variant": "random", "size": 4, "steps": 1, "dev_share": 0, "threads": 1}
    tg.train("treernn", home / "dev.mrg", tmp_path / "m", **settings)
    assert "trained on 15 of" in cli("parse", tmp_path / "m", home / "dev.mrg", "--score").err
