"""Tiny models for BLEURT: both published layouts with random weights, and the recipe's helpers."""

import io
import json
import os
import string
import tempfile
from pathlib import Path
from random import Random

import numpy as np

_WORDS = "the a cat dog bird boat sat ran sang sailed on by mat rug window sea rain fell"
WORDS = _WORDS.split()
PIECES = [
    *("[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *WORDS, ".", ",", "[", "]", "bad"),
    *(f"{lead}{letter}" for lead in ("", "##") for letter in string.ascii_lowercase[1:]),
    "##a",
]
SIZES = {"hidden_size": 16, "num_hidden_layers": 2, "num_attention_heads": 2}
SIZES |= {"intermediate_size": 24}


def sentences(count, seed=0):
    random = Random(seed)
    return [" ".join(random.choices(WORDS, k=random.randint(5, 9))) for _ in range(count)]


def simulated(count, seed=0, scale=10):
    """Two outputs for each input, whose rating falls with each word that became "bad"."""
    random, rows = Random(seed), []
    for i, text in enumerate(sentences(count, seed)):
        for system in ("a", "b"):
            share = random.random()
            words = ["bad" if random.random() < share else word for word in text.split()]
            row = {"id": f"{seed}-{i}", "system": system, "hypothesis": " ".join(words)}
            rating = scale * (6 - words.count("bad") / len(words))
            references = [text, f"{text} ."][: 1 + i % 2]
            rows.append(row | {"references": references, "ratings": {"quality": rating}})
    return rows


def released(folder, family, *, archive=False, embedding_size=8, **changes):
    """Writes a checkpoint key by key, with no help from transformers, and returns its weights."""
    import safetensors.numpy
    import torch

    folder.mkdir(parents=True)
    config = SIZES | {"model_type": family, "max_position_embeddings": 512, "type_vocab_size": 2}
    config |= {"hidden_act": "gelu", "layer_norm_eps": 1e-12, "id2label": {"0": "LABEL_0"}}
    if family == "bert":
        (folder / "vocab.txt").write_text("\n".join(PIECES))
        settings, embedding_size = {"do_lower_case": True, "tokenizer_class": "BertTokenizer"}, None
        config["vocab_size"] = len(PIECES)
    else:
        (folder / "spm.model").write_bytes(_sentencepiece())
        settings = {"do_lower_case": False, "tokenizer_class": "BleurtSPTokenizer"}
        config |= {"vocab_size": 60, "embedding_size": embedding_size}
    (folder / "tokenizer_config.json").write_text(json.dumps(settings))
    (folder / "config.json").write_text(json.dumps(config))

    random, weights = np.random.default_rng(0), {}
    wide, inner, narrow = 16, 24, embedding_size or 16

    def add(name, *shape, bias=True):
        name = name if name == "classifier" else f"{family}.{name}"
        weights[f"{name}.weight"] = random.normal(len(shape) == 1, 0.3, shape)
        if bias:
            weights[f"{name}.bias"] = random.normal(0, 0.3, shape[0])

    for kind, rows in (("word", config["vocab_size"]), ("position", 512), ("token_type", 2)):
        add(f"embeddings.{kind}_embeddings", rows, narrow, bias=False)
    add("embeddings.LayerNorm", narrow)
    if embedding_size:
        add("encoder.embedding_projection", wide, narrow)
    for layer in ("encoder.layer.0", "encoder.layer.1"):
        for part in ("self.query", "self.key", "self.value", "output.dense"):
            add(f"{layer}.attention.{part}", wide, wide)
        add(f"{layer}.attention.output.LayerNorm", wide)
        add(f"{layer}.intermediate.dense", inner, wide)
        add(f"{layer}.output.dense", wide, inner)
        add(f"{layer}.output.LayerNorm", wide)
    add("pooler.dense", wide, wide)
    add("classifier", 1, wide)
    weights |= {key.replace("_", "."): value for key, value in changes.items()}
    weights = {k: np.float32(v) for k, v in weights.items() if v is not None}
    if archive:
        saved = {key: torch.from_numpy(value) for key, value in weights.items()}
        saved[f"{family}.embeddings.position_ids"] = torch.arange(512)[None]
        torch.save(saved, folder / "pytorch_model.bin")
    else:
        safetensors.numpy.save_file(weights, folder / "model.safetensors")
    return {key.removeprefix(f"{family}."): value for key, value in weights.items()}


def _sentencepiece():
    import sentencepiece

    model, texts = io.BytesIO(), sentences(40)
    sentencepiece.SentencePieceTrainer.train(
        sentence_iterator=iter([*texts, *map(str.title, texts[:9])]),
        model_writer=model,
        vocab_size=60,
        hard_vocab_limit=False,
        control_symbols=["[SEP]", "[CLS]"],
        minloglevel=2,
        num_threads=1,
    )
    return model.getvalue()


def saved(folder, kind, auto, seed=0, **settings):
    """A model of transformers' with random weights, and a WordPiece tokenizer."""
    import torch
    import transformers

    vocabulary = {piece: i for i, piece in enumerate(PIECES)}
    typed = kind == "bert"
    names = ["input_ids", *["token_type_ids"] * typed, "attention_mask"]
    transformers.BertTokenizer(vocab=vocabulary, model_input_names=names).save_pretrained(folder)
    config = transformers.AutoConfig.for_model(
        kind, vocab_size=len(PIECES), pad_token_id=0, **settings
    )
    torch.manual_seed(seed)
    model = getattr(transformers, auto).from_config(config).eval().requires_grad_(False)
    model.save_pretrained(folder)
    return model


class _LazyFolder(os.PathLike):
    def __init__(self, build):
        self._build = build

    def __fspath__(self):
        if "_made" not in vars(self):
            self._made = tempfile.TemporaryDirectory()
            self._build(Path(self._made.name))
        return self._made.name


@_LazyFolder
def BLEURT_WITHOUT_Z(folder):
    """Set by hand: it likes a long output and dislikes the letter z."""
    import torch

    sizes = {"hidden_size": 4, "num_hidden_layers": 1, "num_attention_heads": 1}
    sizes |= {"intermediate_size": 1, "num_labels": 1, "bleurt_max_length": 512}
    model = saved(folder, "bert", "AutoModelForSequenceClassification", **sizes)
    for name, weight in model.named_parameters():
        weight.fill_(name.endswith("LayerNorm.weight"))
    embeddings, attention = model.bert.embeddings, model.bert.encoder.layer[0].attention
    liking = torch.tensor([0.0, 0, 1, -1])
    embeddings.word_embeddings.weight[:] = torch.tensor([1.0, -1, 0, 0])
    embeddings.word_embeddings.weight[[PIECES.index("z"), PIECES.index("##z")]] -= 9 * liking
    embeddings.token_type_embeddings.weight[1] = 0.1 * liking
    for layer in (attention.self.value, attention.output.dense, model.bert.pooler.dense):
        layer.weight[:] = torch.eye(4)
    model.classifier.weight[0], model.classifier.bias[0] = liking, 2
    model.save_pretrained(folder)
