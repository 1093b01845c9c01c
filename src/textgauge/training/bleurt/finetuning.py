"""Step 4: teaches an encoder to predict people's ratings."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Final

import numpy as np

from textgauge.metrics.options import option
from textgauge.models.bleurt.layouts import (
    LOWEST_KEY,
    SIGNALS_KEY,
    TUNED,
    Layout,
    head_of,
    is_trained,
    locate_bleurt,
)
from textgauge.models.bleurt.model import outputs, ratings
from textgauge.models.bleurt.packing import Packed
from textgauge.models.runtime import inference, neural
from textgauge.stats.correlation import Array
from textgauge.threads import thread_count
from textgauge.training.bleurt.encoder import Batch, EncoderSettings, EncoderTask, set_head
from textgauge.training.bleurt.lineage import describe_start, seen_before
from textgauge.training.loop import fit
from textgauge.training.rated.files import RatedFiles
from textgauge.training.rated.rows import Rated, Rows, cite
from textgauge.training.result import Trained
from textgauge.training.session import Destination, session
from textgauge.training.task import Step, shuffled_batches

#: The rows on which an earlier head is fitted to the new ratings, and its penalty in rows.
_FITTED_ON: Final = 200
_PENALTY: Final = 20
#: On fewer, the choice among epochs is mostly chance.
_ENOUGH_DEV_ROWS: Final = 50


@dataclass(frozen=True, kw_only=True)
class FinetuningSettings(EncoderSettings):
    dev_share: float | None = option(
        None,
        "The share that is held out if no --dev is given: a tenth, or up to a quarter of few rows.",
        bounds=(0.001, 0.5),
    )


def train_bleurt(
    files: RatedFiles, settings: FinetuningSettings, destination: Destination
) -> Trained:
    """The weights with the best Kendall's tau on the development rows are kept."""
    rated = files.read()
    rated.require("bleurt", "references")
    share = settings.dev_share or float(np.clip(_ENOUGH_DEV_ROWS / len(rated.train), 0.1, 0.25))
    rated = rated.with_dev(share, settings.seed)
    layout = Layout(locate_bleurt(settings.model))
    settings = settings.settled(layout, len(rated.train))
    task, earlier = _Finetuning(layout, settings, rated), seen_before(settings.model)
    held = {part: rows for part, rows in rated.parts().items() if part != "train"}
    data = rated.describe() | {"start": describe_start(layout.checkpoint)}
    with session(TUNED, destination, settings, data, rated.warnings) as job:
        every = task.pack(Rows((*rated.train, *rated.dev, *rated.test)))
        job.warn(*task.cautions([one for own in every for one in own]))
        job.warn(*_overlaps(held, earlier, settings.model))
        fit(task, settings, job)
        task.restore_scale()
        results: list[dict[str, Any]] = []
        with inference(threads := thread_count(settings.threads)):
            for part, rows in held.items():
                for name, scores in (("bleurt", task.scores(rows)), ("chrf", rows.chrf(threads))):
                    shown = {"split": part, "metric": name, "rows": len(rows)}
                    results.append(shown | rows.agreement(scores))
        ours, theirs = (row["kendall"] for row in results[-2:])
        job.warn(*rated.doubts(ours))
        if 0 < ours <= theirs:
            job.warn(
                f"The model agrees with the held-out ratings no better than chrF does (Kendall's "
                f"tau {ours:.3f} against {theirs:.3f}). Give more ratings, or start from a model "
                "that was trained on general ones."
            )
        notes = ["The dev rows chose the model, which flatters its figures on them a little."]
        config, seen = {"rating": rated.rating}, earlier.union(rated.seen())
        return job.finish(config, None, results, notes=notes, seen=seen, write=task.write)


def _overlaps(held: Mapping[str, Rows], earlier: set[int], model: str) -> Iterator[str]:
    for part, rows in held.items():
        if known := [row for row in rows if row.mark in earlier]:
            yield (
                f"The {part} rows overlap with those that {model} was trained on, in "
                f"{cite(known)}. The {part} figures will be better than those on new text."
            )


class _Finetuning(EncoderTask):
    """It learns standardised ratings, so that one learning rate suits every scale."""

    measure = "kendall"
    higher_is_better = True

    def __init__(self, layout: Layout, settings: FinetuningSettings, rated: Rated) -> None:
        super().__init__(layout, settings)
        self.dev, self.packed, given = rated.dev, self.pack(rated.train), rated.train.ratings
        self.mean, self.spread = float(given.mean()), float(given.std())
        self.targets, self.lowest = (given - self.mean) / self.spread, float(given.min())

    def pack(self, rows: Rows) -> list[list[Packed]]:
        """Each row's output beside each of its references."""
        pairs = [(reference, row.hypothesis) for row in rows for reference in row.references]
        packed = iter(self.packer.pack(pairs))
        return [[next(packed) for _ in row.references] for row in rows]

    def build(self) -> Any:
        network = self.load()
        head = self._fitted_head(network) if is_trained(head_of(network)) else ()
        set_head(network, ["rating"], *head)
        vars(network.config).pop(SIGNALS_KEY, None)
        setattr(network.config, LOWEST_KEY, float(self.targets.min()))
        return network

    def _fitted_head(self, network: Any) -> tuple[Any, Any]:
        """The blend of the outputs that it has (signals, classes, other ratings) that fits best."""
        torch, head = neural("torch"), head_of(network)
        rows = torch.randperm(len(self.packed))[:_FITTED_ON].tolist()
        with torch.no_grad():
            found = outputs(network, self.packer, [self.packed[i][0] for i in rows])
        centre, spread = found.mean(axis=0), found.std(axis=0)
        # Outputs that hardly vary would be magnified until any step of training upset them.
        spread = np.maximum(spread, 0.1 * head.weight.detach().norm(dim=1).cpu().numpy() + 1e-12)
        x, y = (found - centre) / spread, self.targets[rows]
        blend = np.linalg.solve(x.T @ x + _PENALTY * np.eye(len(centre)), x.T @ y) / spread
        mix = torch.as_tensor(blend[None]).to(head.weight)
        return mix @ head.weight, mix @ head.bias + float(y.mean() - blend @ centre)

    def batches(self, epoch: int, random: np.random.Generator) -> Sequence[Batch]:
        """Each is rows x 2: a row, and which of its references it is read with this time."""
        chosen = random.integers([len(own) for own in self.packed])
        lengths = [len(own[k].ids) for own, k in zip(self.packed, chosen, strict=True)]
        batches = shuffled_batches(len(lengths), self.settings.batch_size, random, lengths)
        return [np.column_stack([rows, chosen[rows]]) for rows in batches]

    def loss(self, batch: Batch, step: Step) -> Any:
        predicted = self.forward([self.packed[row][k] for row, k in batch])[:, 0]
        truth = neural("torch").as_tensor(self.targets[batch[:, 0]]).to(predicted)
        return (predicted - truth).square().mean()

    def evaluate(self) -> Mapping[str, float]:
        return self.dev.agreement(self.scores(self.dev))

    def scores(self, rows: Rows) -> Array:
        """As the metric gives them: the best over each row's references."""
        packed = self.pack(rows)
        found = ratings(self.network, self.packer, [one for own in packed for one in own])
        return np.maximum.reduceat(found, np.cumsum([0, *map(len, packed[:-1])]))

    def restore_scale(self) -> None:
        """From now on the outputs are in the ratings' own units."""
        head = head_of(self.network)
        weight, bias = head.weight * self.spread, head.bias * self.spread + self.mean
        set_head(self.network, ["rating"], weight, bias)
        setattr(self.network.config, LOWEST_KEY, self.lowest)
