"""Each model's limit on length, at the limit and just over it, under a cap on memory and time.

Networks that are trained here have their default sizes, and one step of training.
"""

import sys
from functools import cache, partial
from pathlib import Path

from limits import Limit, run, try_limits, words, write

sys.path.append(str(Path(__file__).parents[1]))

from tests.support import treebanks

ENCODER, CAUSAL = "sentence-transformers/all-MiniLM-L6-v2", "distilbert/distilgpt2"
TEXTS = 8


@cache
def trained(kind):
    pairs = [f"rain fell {n}" for n in range(60)]
    name, rows = {
        "span-parser": ("trees.mrg", treebanks.phrases(slice(60))),
        "cnn": ("labels.csv", ["text,label", *(f"{t},{n % 2}" for n, t in enumerate(pairs))]),
        "seq2seq": ("pairs.csv", ["source,target", *(f"{text},{text}" for text in pairs)]),
    }.get(kind, ("trees.conllu", treebanks.dependencies(slice(60))))
    outcome = run("train", kind, write(name, "\n".join(rows)), "-o", kind, "--steps", 1)
    if outcome.status:
        raise SystemExit(f"Training {kind} ended with {outcome.status}: {outcome.message}")
    return kind


def texts_of(count):
    return write("a.txt", "".join(f"v{n} {words(count - 1)}\n" for n in range(TEXTS)))


def words_for_a_parser(kind, count):
    return run("parse", trained(kind), texts_of(count), "--input", "words")


def trees_of_a_longest_sentence(kind, count):
    return run("parse", trained(kind), write("a.txt", words(200)), "--k-best", count)


def words_for_the_cnn(count):
    return run("classify", trained("cnn"), texts_of(count))


def tokens_for_a_baseline_generator(count):
    """Two of them mark the ends of the text."""
    return run("generate", trained("seq2seq"), texts_of(count - 2))


def tokens_for_an_encoder(count):
    """Two of them are the encoder's own marks."""
    path = write("a.txt", "".join(f"{n} {'rain ' * (count - 3)}\n" for n in range(TEXTS)))
    return run("score", path, "-r", path, "-m", f"bertscore:model={ENCODER},layer=6")


def tokens_for_a_causal_model(count):
    """Eight of them are new."""
    return run("generate", CAUSAL, write("a.txt", " rain" * (count - 8)), "--max-new-tokens", 8)


LIMITS = (
    *(
        Limit(f"words for {kind}", 200, partial(words_for_a_parser, kind), "over 200", warns=True)
        for kind in ("biaffine", "shift-reduce", "span-parser")
    ),
    *(
        Limit(f"trees from {kind}", 100, partial(trees_of_a_longest_sentence, kind), "<=100")
        for kind in ("biaffine", "span-parser")
    ),
    Limit("words for cnn", 20_000, words_for_the_cnn, "20,000 words", warns=True),
    Limit("tokens for seq2seq", 1024, tokens_for_a_baseline_generator, "1,024"),
    Limit("tokens for an encoder", 512, tokens_for_an_encoder, "512", warns=True),
    Limit("tokens for a causal model", 1024, tokens_for_a_causal_model, "leaves room"),
)

if __name__ == "__main__":
    try_limits(LIMITS, __doc__)
