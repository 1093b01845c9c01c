"""The reward that chooses the epoch, and that self-critical training learns from."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from textgauge.errors import InputError, counted
from textgauge.metrics.mix import terms_of
from textgauge.metrics.specs import split_specs
from textgauge.rewards.api import reward
from textgauge.rewards.reward import Reward
from textgauge.training.seq2seq.data import Item
from textgauge.training.seq2seq.settings import Seq2SeqSettings


@dataclass(frozen=True)
class Judge:
    reward: Reward

    @classmethod
    def of(cls, settings: Seq2SeqSettings, train: Sequence[Item], dev: Sequence[Item]) -> Self:
        specs = split_specs(settings.reward)
        weights = settings.reward_weights or (1.0,) * len(specs)
        if len(weights) != len(specs) or len(set(specs)) != len(specs):
            raise InputError(
                f"--reward has {counted(len(set(specs)), 'distinct metric')}, and there are "
                f"{counted(len(weights), 'weight')}. Name each once, and give --reward-weights a "
                "number for each."
            )
        mix, columns = dict(zip(specs, weights, strict=True)), _columns([*train, *dev])
        for metric in (term.metric for term in terms_of(mix, None)):
            for choices in filter(None, (*zip(metric.requires), metric.requires_any)):
                if columns.keys().isdisjoint(choices):
                    raise InputError(
                        f"--reward {metric.name} needs {' or '.join(choices)} for every pair, and "
                        f"these all have only {' and '.join(columns)}. Choose another reward."
                    )
        judge = cls(reward(mix, **_columns(train), threads=settings.threads))
        # A metric that cannot run is better refused now than after the first epoch.
        judge([train[0].references[0]], train[:1])
        return judge

    def __call__(self, texts: Sequence[str], items: Sequence[Item]) -> NDArray[np.float64]:
        """Each text against all the references of its item."""
        return np.array(self.reward(texts, **_columns(items)))


def _columns(items: Sequence[Item]) -> dict[str, Any]:
    columns: dict[str, Any] = {"references": [item.references for item in items]}
    givens = [item.given for item in items]
    if len(texts := {isinstance(given, str) for given in givens}) == 1:
        columns["sources" if texts.pop() else "tables"] = givens
    return columns
