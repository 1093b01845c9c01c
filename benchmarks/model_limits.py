"""Each model's limit on length, at the limit and just over it, under a cap on memory and time.

Networks that are trained here have their default sizes, and one step of training. The tree networks
have no limit but their parser's and that of any text.
"""

import json
import sys
from functools import cache, partial
from pathlib import Path

from limits import Limit, run, try_limits, words, write

sys.path.append(str(Path(__file__).parents[1]))

from tests.support import recursive, treebanks

ENCODER, CAUSAL = "sentence-transformers/all-MiniLM-L6-v2", "distilbert/distilgpt2"
ENTAILMENT, TRANSLATOR = "cross-encoder/nli-deberta-v3-small", "google-t5/t5-small"
TEXTS = 8
TREE_NETWORKS = ("treernn", "rntn", "treelstm")
METHODS = ("self-critical", "dagger", "rewriting", "teacher-forcing")
TRANSFORMER = ("--encoder", "transformer", "--decoder", "transformer")


def records(rows):
    return write("a.jsonl", "".join(f"{json.dumps(row)}\n" for row in rows))


@cache
def trained(kind):
    texts, flags = [f"rain fell {n}" for n in range(60)], ["--steps", 1]
    if kind in ("cnn", "vdcnn"):
        data = records({"text": text, "label": n % 2} for n, text in enumerate(texts))
    elif kind == "seq2seq":
        data = records({"source": text, "target": text} for text in texts)
    elif kind in TREE_NETWORKS:
        data = write("trees.txt", "\n".join(recursive.sentiment_trees(60)))
    elif kind in ("reval", "bleurt"):
        data, flags = records(recursive.rated_pairs(60)), [*flags, "--model", ENCODER]
    elif kind == "adem":
        rows = enumerate(recursive.rated_pairs(60))
        data, flags = (
            records(row | {"context": [texts[n]]} for n, row in rows),
            ["--model", ENCODER],
        )
    elif kind == "span-parser":
        data = write("trees.mrg", "\n".join(treebanks.phrases(slice(60))))
    else:
        data = write("trees.conllu", "\n".join(treebanks.dependencies(slice(60))))
    outcome = run("train", kind, data, "-o", kind, *flags)
    if outcome.status:
        raise SystemExit(f"Training {kind} ended with {outcome.status}: {outcome.message}")
    return kind


def texts_of(count):
    return write("a.txt", "".join(f"v{n} {words(count - 1)}\n" for n in range(TEXTS)))


def tokens(count, start=0):
    """Texts that differ, of so many tokens for any pretrained model."""
    return [f"{n}{' rain' * (count - 1)}" for n in range(start + 1, start + TEXTS + 1)]


def lines(texts):
    return write("a.txt", "".join(f"{text}\n" for text in texts))


def prose(characters):
    return ("The rain fell on the town and the river rose. " * characters)[:characters]


def words_for_a_parser(kind, count):
    return run("parse", trained(kind), texts_of(count), "--input", "words")


def trees_of_a_longest_sentence(kind, count):
    return run("parse", trained(kind), write("a.txt", words(200)), "--k-best", count)


def words_for_the_cnn(count):
    return run("classify", trained("cnn"), texts_of(count))


def characters_for_vdcnn(count):
    return run("classify", trained("vdcnn"), lines(f"{n}{prose(count - 1)}" for n in range(TEXTS)))


def characters_to_train_vdcnn(count):
    rows = ({"text": f"{n:03}{prose(count - 3)}", "label": n % 2} for n in range(150))
    return run("train", "vdcnn", records(rows), "-o", "m", "--overwrite", "--steps", 1)


def characters_of_a_tree(kind, count):
    """As deep as it can be."""
    depth, rest = divmod(count - len("(2 a)"), len("(2 (2 a) )"))
    tree = f"{'(2 (2 a) ' * depth}(2 a{'a' * rest}){')' * depth}"
    return run("classify", trained(kind), lines([tree]), "--input-format", "text")


def characters_of_prose_for_a_tree_network(count):
    return run("classify", trained("treelstm"), lines([prose(count)]))


def characters_for_reval(count):
    outputs, references = lines([prose(count)]), write("r.txt", "The rain fell.\n")
    return run("score", outputs, "-r", references, "-m", f"reval:model={trained('reval')}")


def words_for_the_parser_of_a_tree_network(count):
    return run("classify", trained("treelstm"), texts_of(count), "--parser", trained("span-parser"))


def words_for_the_parser_of_reval(count):
    spec = f"reval:model={trained('reval')},parser={trained('biaffine')}"
    return run("score", texts_of(count), "-r", "a.txt", "-m", spec)


def tokens_for_a_baseline_generator(count):
    """Two of them mark the ends of the text."""
    return run("generate", trained("seq2seq"), texts_of(count - 2))


def tokens_to_train_a_baseline_generator(flags, count):
    """A whole batch with so many on both sides, and a full vocabulary."""
    texts = [" ".join(f"w{(n * 157 + i) % 10_000}" for i in range(count)) for n in range(64)]
    rows = [{"source": text.rsplit(" ", 2)[0], "target": text} for text in texts]
    data = records([*rows, {"source": "rain", "target": "rain"}])
    command = "train", "seq2seq", data, "--overwrite", "--epochs", 1, "--dev-share", 0
    if "self-critical" in flags:
        run(*command, "-o", "start", "--batch-size", 1, "--steps", 1)
        flags = *flags, "--model", "start"
    return run(*command, "-o", "m", *flags)


def tokens_for_an_encoder(spec, count):
    """Two of them are the encoder's own marks."""
    return run("score", lines(tokens(count - 2)), "-r", "a.txt", "-m", f"{spec}model={ENCODER}")


def tokens_for_adem(count):
    rows = ({"hypothesis": own, "reference": own, "context": [own]} for own in tokens(count - 2))
    spec = f"adem:model={trained('adem')}"
    return run("score", records(rows), "-m", spec)


def tokens_for_a_classifier_of_the_hub(count):
    return run("classify", ENTAILMENT, lines(tokens(count - 2)))


def tokens_for_entailment(spec, field, count):
    """Of a premise and a hypothesis of two tokens, with three marks."""
    pairs = ((premise, "rain fell") for premise in tokens(count - 5))
    if field == "units":
        rows = [{"hypothesis": premise, "units": [claim]} for premise, claim in pairs]
    else:
        rows = [{"hypothesis": claim, "source": premise} for premise, claim in pairs]
    return run("score", records(rows), "-m", spec)


def pairs_for_bleurt(count, start=0):
    """Three of the pieces are marks."""
    pairs = zip(tokens(count - 3 - 200, start), tokens(200, start), strict=True)
    return [
        {"hypothesis": output, "reference": reference, "adequacy": n % 5}
        for n, (output, reference) in enumerate(pairs)
    ]


def pieces_for_bleurt(count):
    spec = f"bleurt:model={trained('bleurt')}"
    return run("score", records(pairs_for_bleurt(count)), "-m", spec)


def pieces_to_train_bleurt(count):
    rows = [row for start in range(0, 40, TEXTS) for row in pairs_for_bleurt(count, start)]
    flags = "--model", ENCODER, "--overwrite", "--steps", 1
    return run("train", "bleurt", records(rows), "-o", "m", *flags)


def words_that_bleurt_explains(count):
    spec, texts = f"bleurt:model={trained('bleurt')}", words(count).split()
    outputs = lines(" ".join(texts[n::100]) for n in range(100))
    return run("explain", outputs, "-r", write("r.txt", "rain\n" * 100), "-m", spec, "--worst", 100)


def characters_for_a_pair_of_bleurt(count):
    texts = lines(["The rain fell.", f"{prose(count - 1)}."])
    flags = "--masked-lm", "distilbert/distilbert-base-uncased", "--overwrite"
    via = "--via", "German", TRANSLATOR, TRANSLATOR
    return run("train", "bleurt-pairs", texts, "-o", "pairs.jsonl", *flags, *via)


def tokens_for_perplexity(count):
    """One of them is the start token."""
    return run("score", lines(tokens(count - 1)), "-m", f"perplexity:model={CAUSAL}")


def tokens_for_a_causal_model(count):
    """Eight of them are new."""
    return run("generate", CAUSAL, write("a.txt", " rain" * (count - 8)), "--max-new-tokens", 8)


def tokens_for_an_encoder_decoder(count):
    """One of them is the end token."""
    return run("generate", TRANSLATOR, lines(tokens(count - 1)), "--max-new-tokens", 8)


def cut(name, most, trial, *arguments, named=None):
    """An input over it is cut, divided or left out, with a warning."""
    return Limit(name, most, partial(trial, *arguments), named or f"{most:,}", warns=True)


LIMITS = (
    *(
        cut(f"words for {kind}", 200, words_for_a_parser, kind, named="over 200")
        for kind in ("biaffine", "shift-reduce", "span-parser")
    ),
    *(
        Limit(f"trees from {kind}", 100, partial(trees_of_a_longest_sentence, kind), "<=100")
        for kind in ("biaffine", "span-parser")
    ),
    cut("words for cnn", 20_000, words_for_the_cnn, named="20,000 words"),
    cut("characters for vdcnn", 1024, characters_for_vdcnn),
    cut("characters to train vdcnn", 1024, characters_to_train_vdcnn),
    *(
        Limit(f"characters of {name}", 1_000_000, trial, "1,000,000")
        for name, trial in {
            **{f"a tree for {own}": partial(characters_of_a_tree, own) for own in TREE_NETWORKS},
            "prose for treelstm": characters_of_prose_for_a_tree_network,
            "prose for reval": characters_for_reval,
        }.items()
    ),
    cut("words for the parser of treelstm", 200, words_for_the_parser_of_a_tree_network),
    cut("words for the parser of reval", 200, words_for_the_parser_of_reval),
    Limit("tokens for seq2seq", 1024, tokens_for_a_baseline_generator, "1,024"),
    *(
        cut(
            f"tokens to train seq2seq, {flags[-1]}",
            1024,
            tokens_to_train_a_baseline_generator,
            flags,
        )
        for flags in (
            (*TRANSFORMER, "--method", "scheduled-sampling"),
            *(("--method", method) for method in METHODS),
        )
    ),
    *(
        cut(f"tokens for {spec.partition(':')[0]}", 512, tokens_for_an_encoder, spec)
        for spec in ("bertscore:layer=6,", "moverscore:", "yisi:")
    ),
    cut("tokens for adem", 512, tokens_for_adem),
    cut("tokens for a classifier of the hub", 512, tokens_for_a_classifier_of_the_hub),
    cut(
        "tokens for faithfulness",
        512,
        tokens_for_entailment,
        "faithfulness:overflow=window",
        "source",
    ),
    cut("tokens for pyramid", 512, tokens_for_entailment, "pyramid", "units"),
    cut("pieces for bleurt", 512, pieces_for_bleurt),
    cut("pieces to train bleurt", 512, pieces_to_train_bleurt),
    cut("words that bleurt explains", 1500, words_that_bleurt_explains, named="1500"),
    cut("characters for bleurt-pairs", 1000, characters_for_a_pair_of_bleurt, named="1000"),
    cut("tokens for perplexity", 1024, tokens_for_perplexity, named="1024"),
    Limit("tokens for a causal model", 1024, tokens_for_a_causal_model, "leaves room"),
    Limit("tokens for an encoder-decoder", 512, tokens_for_an_encoder_decoder, "512"),
)

if __name__ == "__main__":
    try_limits(LIMITS, __doc__)
