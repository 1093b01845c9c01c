"""The model that training starts from."""

from dataclasses import replace

import torch

from textgauge.errors import InputError
from textgauge.models.folder import open_model
from textgauge.models.seq2seq.generator import Seq2Seq
from textgauge.models.seq2seq.network import Network
from textgauge.models.seq2seq.prototypes import Prototypes, most_typical
from textgauge.models.seq2seq.shape import Shape
from textgauge.models.seq2seq.tokens import kind_of
from textgauge.models.seq2seq.vocabulary import UNKNOWN, Vocabulary
from textgauge.training.seq2seq.data import Pairs
from textgauge.training.seq2seq.settings import Seq2SeqSettings


def trained_model(path: str, settings: Seq2SeqSettings) -> Seq2Seq:
    model = Seq2Seq.read(open_model(path, "seq2seq"))
    if settings.method == "rewriting" and model.prototypes is None:
        raise InputError(
            f"--method rewriting cannot go on from {path}, which was trained without prototypes. "
            "Leave out --model."
        )
    return model


def with_room(model: Seq2Seq, pairs: Pairs) -> Seq2Seq:
    """Further training may have longer outputs than the first had."""
    return replace(model, default_limit=max(model.default_limit, _limit(pairs)))


def new_model(shape: Shape, pairs: Pairs, settings: Seq2SeqSettings) -> Seq2Seq:
    sources, prototypes = [item.source for item in pairs.train], None
    if settings.method == "rewriting":
        prototypes = Prototypes(sources, [most_typical(item.targets) for item in pairs.train])
        sources = list(map(prototypes.extend, sources))
    targets = [target for item in pairs.train for target in item.targets]
    repeated = [own for own, item in zip(sources, pairs.train, strict=True) for _ in item.targets]
    vocabulary = Vocabulary.learn(repeated, targets, settings.min_count, settings.vocabulary)
    if vocabulary.writable == UNKNOWN + 1 and not shape.copy:
        raise InputError(
            f"No word is in {settings.min_count} outputs, so the model could write none. Lower "
            "--min-count, or give more pairs."
        )
    with torch.random.fork_rng(devices=[]):
        torch.default_generator.manual_seed(settings.seed)
        network = Network(shape, vocabulary)
    return Seq2Seq(
        network=network,
        vocabulary=vocabulary,
        prototypes=prototypes,
        default_limit=_limit(pairs),
        reads=sorted({kind_of(item.given) for item in pairs.train}),
    )


def _limit(pairs: Pairs) -> int:
    return 10 + max(len(target) for item in pairs.train for target in item.targets) * 5 // 4
