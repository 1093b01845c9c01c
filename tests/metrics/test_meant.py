import json
import math

import pytest

import textgauge as tg
from tests.support.trees import conllu, text_of
from textgauge.metrics.semantic.frames import Frame, frames_of
from textgauge.models.syntax.parsing import DEFAULT_PARSER, parse_texts

OUTPUTS = ["The dog bit the man.", "She sold her old car on Monday.", "Rain fell."]
REFERENCES = ["The man bit the dog.", "On Monday she sold the car.", "It rained all night."]


@pytest.fixture
def vectors(write):
    """Only "hound" and "dog" are alike, by 0.6."""
    rows = ["dog 1 0 0 0", "hound 0.6 0.8 0 0", "bit 0 0 1 0", "man 0 0 0 1"]
    return write("toy.vec", ["4 4", *rows])


def line(text, *frames):
    listed = [{"predicate": p, "arguments": list(arguments.items())} for p, arguments in frames]
    return json.dumps({"text": text, "frames": listed})


def frames(text, parser=DEFAULT_PARSER):
    return frames_of(parse_texts(str(parser), [text])[text], text)


def test_a_worked_example(write, vectors):
    path = write(
        "frames.jsonl",
        [
            line("hound bit", ("bit", {"ARG0": "hound"})),
            line("dog bit man", ("bit", {"who": "dog", "A1": "man"})),
        ],
    )
    found = tg.score(
        ["hound bit"], ["dog bit man"], tg.metric("meant", vectors=vectors, frames=path)
    )
    # The reference's words weigh 1 and the unseen "hound" log2(3). Roles weigh 2, the verb 1.25.
    phrase_recall, frame_recall = (1.6 + 0) / 4, (1.25 + 2 * 0.6) / 5.25
    phrase_precision = (0.6 * math.log2(3) + 1) / (math.log2(3) + 1)
    frame_precision = (1.25 + 2 * 0.6) / 3.25
    recall = 0.9 * phrase_recall + 0.1 * frame_recall
    assert found["meant"].details == pytest.approx(
        {"precision": 0.9 * phrase_precision + 0.1 * frame_precision, "recall": recall, "f": recall}
        | {"phrase_precision": phrase_precision, "phrase_recall": phrase_recall}
        | {"frame_precision": frame_precision, "frame_recall": frame_recall}
    )
    assert any("only 1 text" in warning for warning in found.warnings)


def test_frames_weigh_by_their_words_and_equal_predicates_pair_by_their_arguments(write, vectors):
    dog, man = ("bit", {"who": "dog"}), ("bit", {"who": "man", "what": "man"})
    rows = [line("dog bit man", dog, man), line("man bit dog", man, dog), line("dog bit", dog)]
    metric = tg.metric("meant", vectors=vectors, frames=write("frames.jsonl", rows), beta=1)
    found = tg.score(["man bit dog", "dog bit"], ["dog bit man"] * 2, metric)["meant"]
    assert found.segments == pytest.approx([1, 2 / 5])


@pytest.mark.parametrize(
    "references", [REFERENCES, list(zip(REFERENCES, OUTPUTS[::-1], strict=True))]
)
def test_without_frames_it_is_yisi(references):
    scores = tg.score(OUTPUTS, references, ["meant:beta=0,alpha=0.7", "yisi:order=2,alpha=0.7"])
    assert scores["meant"].segments == pytest.approx(scores["yisi"].segments)


def test_a_passive_keeps_the_roles_and_a_swap_loses_them():
    outputs = ["The man was bitten by the dog.", "The dog was bitten by the man."]
    kept, swapped = tg.score(outputs, ["The dog bit the man."] * 2, "meant:beta=1")[
        "meant"
    ].segments
    assert kept > swapped + 0.15


def test_frames_of_sentences():
    assert frames("On Monday, Ann will give Tom a book because he asked.") == [
        Frame(
            "give",
            (
                *[("who", "Ann"), ("when", "On Monday"), ("how", "will"), ("whom", "Tom")],
                *[("what", "a book"), ("why", "because he asked")],
            ),
        ),
        Frame("asked", (("who", "he"),)),
    ]
    assert frames("They live in a house built in 1900.") == [
        Frame("live", (("who", "They"), ("where", "in a house built in 1900"))),
        Frame("built", (("what", "a house"), ("when", "in 1900"))),
    ]


def test_a_copula_and_a_relative_clause(write):
    tree = (
        "He/PRON/4/nsubj is=be/AUX/4/cop a/DET/4/det man/NOUN/0/root who/PRON/6/nsubj "
        "sings=sing/VERB/4/acl:relcl ./PUNCT/4/punct"
    )
    assert frames(text_of(tree), write("parses.conllu", conllu(tree))) == [
        Frame("is", (("who", "He"), ("what", "a man who sings"))),
        Frame("sings", (("who", "a man"),)),
    ]


def test_a_reference_without_a_predicate_is_reported():
    texts = ["The dog bit the man.", "A big dog."]
    found = tg.score(texts, texts, "meant")
    assert found["meant"].segments == pytest.approx([1, 0.9])
    assert any("no predicate" in warning and "segment 2" in warning for warning in found.warnings)


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ([line("man bit")], "no line for 1 text, such as 'dog bit'"),
        (["", "{"], "not valid JSON in the value that starts on line 2"),
        (['{"text": "dog bit", "frames": [{"predicate": "bit"}]}'], "line 1: .*Write it as"),
        (['["dog bit"]'], "line 1: .*Write it as"),
        ([line("dog bit", ("bit", {"agent": "dog"}))], "line 1: 'agent' is no role"),
        ([line("dog bit", ("bit", {"who": "cat"}))], "line 1: 'cat' is not in the text"),
        ([line("dog bit"), line("dog bit", ("bit", {}))], "line 2: .*other frames"),
    ],
)
def test_bad_files_of_frames_are_refused(write, vectors, rows, message):
    metric = tg.metric("meant", vectors=vectors, frames=write("frames.jsonl", rows))
    with pytest.raises(tg.InputError, match=message):
        tg.score(["dog bit"], ["dog bit"], metric)


@pytest.mark.parametrize("options", ["beta=0,frames=f", "beta=0,parser=p", "frames=f,parser=p"])
def test_an_option_that_would_do_nothing_is_refused(options):
    with pytest.raises(tg.InputError, match="one of parser and frames"):
        tg.metric(f"meant:{options}")


def test_explain_shows_the_frames(cli, write):
    files = write("a.txt", OUTPUTS), "-r", write("ref.txt", REFERENCES)
    assert "bit | who: The dog | what: the man" in cli("explain", *files, "-m", "meant").out
