"""Trains a reranker on the k-best lists of a parser."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Final

import numpy as np
from numpy.typing import NDArray

from textgauge.engine.progress import progress_bar
from textgauge.errors import InputError, counted
from textgauge.io.files import AnyPath
from textgauge.io.treebanks import Parsed
from textgauge.metrics.options import option
from textgauge.models.folder import open_model
from textgauge.models.parsers.loading import RERANKER, as_parser, read_network
from textgauge.models.parsers.reranker import WEIGHTS, Reranker, hashed_features
from textgauge.models.parsers.scoring import MEASURES, closest, errors, score_parses
from textgauge.models.parsers.trained import (
    MOST_TREES,
    Ranked,
    TrainedParser,
    length_warnings,
    sentence_mark,
)
from textgauge.models.runtime import neural
from textgauge.models.seen import trained_on
from textgauge.stats.correlation import Indices
from textgauge.training.loop import fit
from textgauge.training.parsers.settings import TreebankSettings
from textgauge.training.parsers.treebank import Treebank, TreebankFiles
from textgauge.training.result import Trained
from textgauge.training.session import Destination, session
from textgauge.training.settings import default
from textgauge.training.task import Step, Task, shuffled_batches

#: How much the features may count beside the parser's score. Development data picks one.
_TRUSTS: Final = (0.0, 0.125, 0.25, 0.5, 1.0, 2.0)
_AT_ONCE: Final = 2000  # sentences whose lists are in memory


@dataclass(frozen=True, kw_only=True)
class RerankerSettings(TreebankSettings):
    k_best: int = option(8, "Trees in each list.", bounds=(2, MOST_TREES))
    epochs: int = default("epochs", 3)
    batch_size: int = default("batch_size", 64)
    learning_rate: float = default("learning_rate", 0.01)


@dataclass(frozen=True)
class _List:
    scores: list[float]
    features: list[NDArray[np.int32]]
    errors: list[int]

    @classmethod
    def of(cls, gold: Parsed, ranked: Ranked) -> "_List":
        scores = [score - ranked[0][0] for score, _ in ranked]
        return cls(scores, hashed_features(ranked), [errors(gold, tree) for _, tree in ranked])


def train_reranker(
    files: TreebankFiles,
    settings: RerankerSettings,
    destination: Destination,
    parser: AnyPath | None = None,
) -> Trained:
    from safetensors.numpy import save

    if not isinstance(parser, str | os.PathLike):
        raise InputError("Give --parser, the folder of the parser whose trees are to be reranked.")
    folder = open_model(parser, "biaffine", "span-parser")
    network = read_network(folder, folder.kind, folder.config)
    base = as_parser(folder.name, folder.kind, folder.config, network)
    data = files.read(base.formalism, settings.dev_share, settings.seed)
    seen = trained_on(folder)
    described = data.describe() | {"parser_revision": folder.revision}
    with session("reranker", destination, settings, described, data.warnings) as job:
        if met := sum(sentence_mark(tree.words) in seen for tree in (*data.dev, *data.test)):
            job.warn(
                f"The parser was trained on {counted(met, 'held-out sentence')}, so the figures "
                "are too good. Give --dev and --test that it has not seen."
            )
        # A parser hardly errs on its own training sentences. Dropout brings its mistakes back.
        network.train(2 * len(data.seen() & seen) > len(data.seen()))
        train = _training_lists(base, data.train, settings)
        network.eval()
        dev, test = (
            base.candidates([t.words for t in part], settings.k_best, settings.threads)
            for part in (data.dev, data.test)
        )
        job.warn(*length_warnings([*data.dev, *data.test]))
        task = _Reranking(train, list(map(_List.of, data.dev, dev)), settings.batch_size)
        trust = fit(task, settings, job).kept.get("trust", 1.0)
        if not trust:
            job.warn("Reranking gained nothing on the dev sentences, so it changes no tree.")
        reranker = Reranker(base.decode, trust * task.weights(), settings.k_best)
        results = [
            {"split": part, "trees": trees, **score_parses(gold, found)}
            for part, gold, lists in (("dev", data.dev, dev), ("test", data.test, test))
            if gold
            for trees, found in _choices(reranker, gold, lists).items()
        ]
        return job.finish(
            {"kind": folder.kind, "parser": folder.config, "k_best": settings.k_best},
            folder.arrays(),
            results,
            notes=_notes(data, MEASURES[base.formalism]),
            seen=seen | data.seen(),
            write=lambda path: (path / RERANKER).write_bytes(save(reranker.arrays())),
        )


def _notes(data: Treebank, measure: str) -> list[str]:
    if not (data.dev or data.test):
        return ["No sentence was held out, so the gain is not known."]
    notes = [f"oracle is the best {measure} that the lists allow."]
    if data.dev:
        notes.append(
            "The dev sentences tuned the reranker, so its gain there is a little too good."
        )
    return notes


def _choices(
    reranker: Reranker, gold: list[Parsed], lists: list[Ranked]
) -> dict[str, list[Parsed]]:
    return {
        "first": [own[0][1] for own in lists],
        "reranked": [reranker.rescore(own)[0][1] for own in lists],
        "oracle": list(map(closest, gold, lists)),
    }


def _training_lists(
    base: TrainedParser, gold: list[Parsed], settings: RerankerSettings
) -> list[_List]:
    """Only a list in which some trees are better than others can teach anything."""
    torch, lists = neural("torch"), list[_List]()
    gold = sorted(gold, key=lambda tree: len(tree.words))
    with torch.random.fork_rng(devices=[]), progress_bar("Listing trees", len(gold)) as advance:
        torch.default_generator.manual_seed(settings.seed)
        for start in range(0, len(gold), _AT_ONCE):
            part = gold[start : start + _AT_ONCE]
            found = base.candidates([t.words for t in part], settings.k_best, settings.threads)
            lists += (own for own in map(_List.of, part, found) if len(set(own.errors)) > 1)
            advance(len(part))
    if not lists:
        raise InputError("No training sentence has a better and a worse tree. Give longer ones.")
    return lists


class _Reranking(Task[Indices]):
    """A softmax over each list, which is to favour the trees with the fewest errors."""

    measure = "errors"

    def __init__(self, train: list[_List], dev: list[_List], size: int) -> None:
        self.torch, self.train, self.dev, self.size = neural("torch"), train, dev, size

    def build(self) -> Any:
        return self.torch.nn.EmbeddingBag(
            WEIGHTS, 1, mode="sum", _weight=self.torch.zeros(WEIGHTS, 1)
        )

    def weights(self) -> NDArray[np.float32]:
        return np.array(self.network.weight.detach().cpu().numpy()[:, 0])

    def batches(self, epoch: int, random: np.random.Generator) -> list[Indices]:
        return shuffled_batches(len(self.train), self.size, random)

    def loss(self, batch: Indices, step: Step) -> Any:
        base, own, wrong = self._scores([self.train[i] for i in batch])
        scores, worse = base + own, wrong > wrong.amin(dim=1, keepdim=True)
        return (scores.logsumexp(1) - scores.masked_fill(worse, -np.inf).logsumexp(1)).mean()

    def evaluate(self) -> dict[str, float]:
        if not self.dev:
            return {}
        base, own, wrong = self._scores(self.dev)
        picks = {trust: (base + trust * own).argmax(dim=1, keepdim=True) for trust in _TRUSTS}
        fewest, trust = min((wrong.gather(1, own).sum().item(), t) for t, own in picks.items())
        return {"errors": fewest, "trust": trust}

    def _scores(self, lists: Sequence[_List]) -> tuple[Any, Any, Any]:
        """The parser's scores, the features' scores and the errors, each as lists x trees."""
        k = max(len(own.scores) for own in lists)
        table, bags = np.full((2, len(lists), k), np.inf, dtype=np.float32), []
        for i, own in enumerate(lists):
            table[:, i, : len(own.scores)] = np.negative(own.scores), own.errors
            bags += own.features + [own.features[0][:0]] * (k - len(own.scores))
        offsets = np.cumsum([0, *map(len, bags[:-1])])
        places, starts, (costs, wrong) = (
            self.torch.as_tensor(values, device=self.device)
            for values in (np.concatenate(bags).astype(np.int64), offsets, table)
        )
        return -costs, self.network(places, starts).view(-1, k), wrong
