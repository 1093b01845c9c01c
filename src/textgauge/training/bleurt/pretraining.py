"""Step 3: teaches an encoder to predict the signals of synthetic pairs."""

import json
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Final

import numpy as np

from textgauge.errors import InputError, counted, listed, nearest, quoted
from textgauge.io.files import digest
from textgauge.metrics.options import option
from textgauge.models.bleurt.layouts import PRETRAINED, SIGNALS_KEY, Layout, locate_bleurt
from textgauge.models.bleurt.model import outputs
from textgauge.models.runtime import neural
from textgauge.run.notices import announce
from textgauge.stats.correlation import Array, by_row
from textgauge.training import splits
from textgauge.training.bleurt.encoder import Batch, EncoderSettings, EncoderTask, set_head
from textgauge.training.bleurt.lineage import describe_start, seen_before
from textgauge.training.bleurt.pair_files import CLASSES, WIDTHS, Pair, PairSet, kind_of
from textgauge.training.loop import fit
from textgauge.training.result import Trained
from textgauge.training.session import Destination, session
from textgauge.training.task import Step, shuffled_batches

_LEAST_TEXTS: Final = 10
#: The share of the pairs that is held out, and the fewest and most pairs.
_HELD_OUT: Final = (0.05, 8, 2000)


@dataclass(frozen=True, kw_only=True)
class PretrainingSettings(EncoderSettings):
    weights: str | None = option(
        None, "Each signal's weight, as in bleu=0,likelihood=0.5. Those not named weigh 1."
    )


@dataclass(frozen=True)
class _Target:
    name: str
    weight: float
    #: Its place among the network's outputs.
    columns: slice
    #: pairs x width, standardised unless they are probabilities; NaN where a pair lacks it.
    values: Array


def pretrain_bleurt(
    given: PairSet, settings: PretrainingSettings, destination: Destination
) -> Trained:
    """A pair teaches the signals that it has, so the costly ones may cover only some."""
    warnings = list(given.warnings)
    weights = signal_weights(settings.weights, given.pairs)
    pairs = [pair for pair in given.pairs if weights.keys() & pair.signals.keys()]
    if bare := len(given.pairs) - len(pairs):
        warnings.append(f"Left out: {counted(bare, 'pair')} with none of the weighted signals.")
    groups = splits.linked([[pair.reference] for pair in pairs])
    if (texts := len(set(groups.tolist()))) < _LEAST_TEXTS:
        raise InputError(
            f"The pairs come from {counted(texts, 'text')}. Give at least {_LEAST_TEXTS}; "
            "pre-training that helps takes thousands."
        )
    share, fewest, most = _HELD_OUT
    held = min(max(share * len(pairs), fewest), most, len(pairs) / 2) / len(pairs)
    train, dev = splits.held_out(groups, held, settings.seed)
    targets = _targets(pairs, train, weights, warnings)
    layout = Layout(locate_bleurt(settings.model))
    settings = settings.settled(layout, len(train))
    task = _Pretraining(layout, settings, pairs, targets, train, dev)
    content = [(pair.reference, pair.hypothesis, pair.signals) for pair in pairs]
    data = {
        "pairs": len(pairs),
        "texts": texts,
        "digest": digest(json.dumps(content).encode()),
        "recipe": given.recipe,
        "start": describe_start(layout.checkpoint),
    }
    warnings = announce(warnings + task.cautions(task.packed))
    with session(PRETRAINED, destination, settings, data, warnings) as job:
        fit(task, settings, job)
        note = (
            "This model predicts signals, not ratings, and gives no scores. Fine-tune it with "
            "`textgauge train bleurt`."
        )
        seen = seen_before(settings.model) or None
        return job.finish({}, None, task.results(), notes=[note], seen=seen, write=task.write)


def signal_weights(written: str | None, pairs: Sequence[Pair]) -> dict[str, float]:
    """Those above 0. `likelihood` stands for each of the likelihoods that is not named itself."""
    present = list(dict.fromkeys(name for pair in pairs for name in pair.signals))
    if not present:
        raise InputError("The pairs have no signals. Add them: textgauge train bleurt-signals")
    known, given = list(dict.fromkeys([*present, *map(kind_of, present)])), {}
    for item in filter(str.strip, (written or "").split(",")):
        name, _, number = (part.strip() for part in item.partition("="))
        if name not in known:
            raise InputError(
                f"--weights names {quoted(name)}, which the pairs do not have."
                f"{nearest(name, known)} They have {listed(present, 12)}."
            )
        try:
            given[name] = float(number)
        except ValueError:
            given[name] = math.nan
        if not 0 <= given[name] <= 1e6:
            raise InputError(f"The weight of {name} is {quoted(number)}. Give 0 to 1e6.")
    weights = {name: given.get(name, given.get(kind_of(name), 1.0)) for name in present}
    if not any(weights.values()):
        raise InputError("Every signal has the weight 0, so nothing would be learned. Raise one.")
    return {name: weight for name, weight in weights.items() if weight}


def _targets(
    pairs: Sequence[Pair], train: Batch, weights: Mapping[str, float], warnings: list[str]
) -> list[_Target]:
    targets: list[_Target] = []
    for name, weight in weights.items():
        width = WIDTHS[kind_of(name)]
        values = np.array([p.signals.get(name, [np.nan] * width) for p in pairs], dtype=np.float64)
        taught = values[train][~np.isnan(values[train, 0])]
        if not (taught.size and np.ptp(taught, axis=0).any()):
            warnings.append(
                f"The signal {name} is the same in all training pairs, and is left out."
            )
            continue
        if name not in CLASSES:
            spread = np.where(np.ptp(taught, axis=0) > 0, taught.std(axis=0), 1)
            values = (values - taught.mean(axis=0)) / spread
        start = targets[-1].columns.stop if targets else 0
        targets.append(_Target(name, weight, slice(start, start + width), values))
    if not targets:
        raise InputError("No weighted signal varies among the pairs. Give more varied pairs.")
    return targets


class _Pretraining(EncoderTask):
    def __init__(
        self,
        layout: Layout,
        settings: PretrainingSettings,
        pairs: Sequence[Pair],
        targets: Sequence[_Target],
        train: Batch,
        dev: Batch,
    ) -> None:
        super().__init__(layout, settings)
        self.targets, self.train, self.dev = targets, train, dev
        self.packed = self.packer.pack([(pair.reference, pair.hypothesis) for pair in pairs])

    def build(self) -> Any:
        network, signals = self.load(), [target.name for target in self.targets]
        if getattr(network.config, SIGNALS_KEY, None) != signals:
            names = [f"{t.name}_{k}" for t in self.targets for k in range(t.values.shape[1])]
            set_head(network, names)
            setattr(network.config, SIGNALS_KEY, signals)
        return network

    def batches(self, epoch: int, random: np.random.Generator) -> Sequence[Batch]:
        lengths = [len(self.packed[i].ids) for i in self.train]
        chosen = shuffled_batches(len(lengths), self.settings.batch_size, random, lengths)
        return [self.train[batch] for batch in chosen]

    def loss(self, batch: Batch, step: Step) -> Any:
        return self._total(self.forward([self.packed[i] for i in batch]), batch)

    def _total(self, predicted: Any, rows: Batch) -> Any:
        total = 0 * predicted.sum()
        for target in self.targets:
            truth = neural("torch").as_tensor(target.values[rows]).to(predicted)
            known = ~truth[:, 0].isnan()
            own, truth = predicted[known, target.columns], truth[known]
            if target.name in CLASSES:
                losses = -(truth * own.log_softmax(-1)).sum(-1)
            else:
                losses = (own - truth).square().mean(-1)
            total = total + target.weight * losses.sum() / len(rows)
        return total

    def _held_out(self) -> Array:
        with neural("torch").no_grad():
            return outputs(self.network, self.packer, [self.packed[i] for i in self.dev])

    def evaluate(self) -> Mapping[str, float]:
        return {"loss": self._total(neural("torch").as_tensor(self._held_out()), self.dev).item()}

    def results(self) -> list[dict[str, Any]]:
        """For each signal: the accuracy of its class, or the mean correlation of its numbers."""
        predicted, rows = self._held_out(), []
        for target in self.targets:
            known = ~np.isnan(target.values[self.dev, 0])
            own, truth = predicted[known, target.columns], target.values[self.dev][known]
            row = {"signal": target.name, "weight": target.weight, "pairs": len(truth)}
            if len(truth) > 1 and target.name in CLASSES:
                row["accuracy"] = float(np.mean(own.argmax(axis=1) == truth.argmax(axis=1)))
            elif len(truth) > 1:
                row["pearson"] = float(by_row(["pearson"], own.T, truth.T).mean())
            rows.append(row)
        return rows
