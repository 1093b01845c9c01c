"""Trains ADEM."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Final, Literal

import numpy as np

from textgauge.corpus import Corpus, Texts
from textgauge.errors import InputError
from textgauge.metrics.encoding import fault_warnings
from textgauge.metrics.learned.adem import faults_of, sentence_encoder
from textgauge.metrics.options import option
from textgauge.models.adem import KIND, AdemModel, Embedded, Exchange, embed
from textgauge.models.checkpoints import locate
from textgauge.models.encoders.encoder import Encoder
from textgauge.models.runtime import neural
from textgauge.stats.correlation import Array, Indices
from textgauge.threads import thread_count
from textgauge.training.loop import fit
from textgauge.training.rated.files import RatedFiles
from textgauge.training.rated.rows import Rows, cite
from textgauge.training.result import Trained
from textgauge.training.session import Destination, Session, session
from textgauge.training.settings import MANY, LoopSettings, default
from textgauge.training.task import Step, Task, shuffled_batches

_LENGTH_BIN: Final = 20  # tokens


@dataclass(frozen=True, kw_only=True)
class AdemSettings(LoopSettings):
    model: str = option(
        "sentence-transformers/all-MiniLM-L6-v2", "The frozen encoder: a hub name or a folder."
    )
    terms: Literal["both", "context", "reference"] = option(
        "both", "What the response is held against."
    )
    turns: int = option(1, "How many of the context's last turns are read.", bounds=(1, MANY))
    dimensions: int = option(50, "What PCA reduces the vectors to.", bounds=(1, MANY))
    penalty: float = option(0.075, "The weight of the matrices' norms.", bounds=(0, MANY))
    balance: bool = option(True, "Oversample, so that length says nothing of the rating.")
    dev_share: float = option(0.15, "The share of rows that picks the epoch.", bounds=(0.01, 0.5))
    test_share: float = option(0.15, "The share that judges the model.", bounds=(0, 0.5))
    epochs: int = default("epochs", 200)
    patience: int | None = default("patience", 20)


def train_adem(files: RatedFiles, settings: AdemSettings, destination: Destination) -> Trained:
    sides = ("context", "reference") if settings.terms == "both" else (settings.terms,)
    data = files.read()
    data.require(KIND, *(side.replace("reference", "references") for side in sides))
    dev_rows = settings.dev_share * len(data.train)
    data = data.with_test(settings.test_share, settings.seed)
    data = data.with_dev(dev_rows / len(data.train), settings.seed)
    checkpoint = locate(settings.model)
    encoder = sentence_encoder(checkpoint, settings.device, cache=False)
    frozen = {"encoder": settings.model, "encoder_revision": checkpoint.revision}

    with session(KIND, destination, settings, data.describe() | frozen, data.warnings) as job:
        parts = data.parts()
        vectors = {n: _embedded(rows, sides, encoder, settings, job) for n, rows in parts.items()}
        start = starting_model(vectors["train"], data.train.ratings, sides, settings.dimensions)
        if (kept := start.projection.shape[1]) < settings.dimensions:
            job.warn(f"The training vectors span only {kept} dimensions, so PCA kept those.")
        task = _Adem(start, vectors, parts, settings)
        fit(task, settings, job)
        model = task.model()
        results: list[dict[str, Any]] = [
            {"split": part, "metric": name, "rows": len(rows)} | _figures(own, vectors[part], rows)
            for part, rows in parts.items()
            if part != "train"
            for name, own in ((KIND, model), ("untrained", start))
        ]
        job.warn(*data.doubts(results[-2]["pearson"]))
        notes = ["The dev rows chose the epoch. The untrained model has identity matrices."]
        config = frozen | {"turns": settings.turns} | model.config()
        return job.finish(config, model.arrays(), results, notes=notes, seen=data.seen())


def _embedded(
    rows: Rows, sides: Sequence[str], encoder: Encoder, settings: AdemSettings, job: Session
) -> Embedded:
    exchanges = [
        Exchange(
            row.context if "context" in sides else (),
            row.references if "reference" in sides else (),
            row.hypothesis,
        )
        for row in rows
    ]
    embedded = embed(encoder, exchanges, settings.turns, thread_count(settings.threads))
    named = Corpus(
        systems={"": Texts(row.hypothesis for row in rows)}, ids=tuple(row.id for row in rows)
    )
    job.warn(*fault_warnings(KIND, encoder, named, faults_of(embedded, encoder)[None]))
    if empty := rows.select(np.flatnonzero(embedded.empty)):
        job.warn(f"The response is empty in {cite(empty)}. Those always get the lowest rating.")
    return embedded


def starting_model(
    embedded: Embedded, ratings: Array, sides: Sequence[str], dimensions: int
) -> AdemModel:
    """Identity matrices, scaled so that the scores have the middle and the range of the ratings."""
    stacked = np.concatenate([getattr(embedded, side) for side in ("response", *sides)])
    centre = stacked.mean(axis=0)
    variances, axes = np.linalg.eigh((stacked - centre).T @ (stacked - centre) / len(stacked))
    axes = axes[:, variances > 1e-12][:, ::-1][:, :dimensions]
    axes = axes * np.sign(axes[np.abs(axes).argmax(axis=0), np.arange(axes.shape[1])])
    low, high = float(ratings.min()), float(ratings.max())
    model = AdemModel(centre, axes, dict.fromkeys(sides, np.eye(axes.shape[1])), 0.0, 1.0, low)
    raw = model.scores(embedded)[~embedded.empty]
    if not raw.size or np.ptp(raw) < 1e-9:
        raise InputError(
            "The encoder gives all the training rows the same vectors, so there is nothing to "
            "learn. Check the texts, or give a --model for their language."
        )
    scale = (high - low) / float(np.ptp(raw))
    return replace(model, offset=(low + high) / 2 - scale * float(raw.mean()), scale=scale)


def balanced(lengths: Indices, grades: Indices, random: np.random.Generator) -> Indices:
    """Every row, and repeats, so that a band of lengths has as many of each grade that it has."""
    chosen = []
    for band in np.unique(lengths // _LENGTH_BIN):
        within = np.flatnonzero(lengths // _LENGTH_BIN == band)
        cells = [within[grades[within] == grade] for grade in np.unique(grades[within])]
        most = max(map(len, cells))
        chosen += [np.resize(random.permutation(cell), most) for cell in cells]
    return np.concatenate(chosen)


def _figures(model: AdemModel, embedded: Embedded, rows: Rows) -> dict[str, Any]:
    scores = model.scores(embedded)
    return rows.agreement(scores) | {"rmse": float(np.sqrt(np.mean((scores - rows.ratings) ** 2)))}


class _Adem(Task[Indices]):
    """The loss is on the paper's scale of 1 to 5, so that one penalty suits any ratings."""

    measure = "rmse"

    def __init__(
        self,
        start: AdemModel,
        vectors: Mapping[str, Embedded],
        parts: Mapping[str, Rows],
        settings: AdemSettings,
    ) -> None:
        self.torch, self.start, self.settings = neural("torch"), start, settings
        self.dev = vectors["dev"], parts["dev"]
        train, ratings = vectors["train"], parts["train"].ratings
        usable, self.unit = ~train.empty, float(np.ptp(ratings)) / 4
        self.sides = {
            s: start.reduced(getattr(train, s)[usable]) for s in ("response", *start.forms)
        }
        self.targets = (ratings[usable] - start.offset) / self.unit
        self.grades = np.rint((ratings[usable] - start.lowest) / self.unit).astype(np.intp)
        self.lengths = np.array([texts[0][1].count for texts in train.texts])[usable]

    def build(self) -> Any:
        forms = {side: self._tensor(form) for side, form in self.start.forms.items()}
        return self.torch.nn.ParameterDict(forms)

    def batches(self, epoch: int, random: np.random.Generator) -> list[Indices]:
        rows = np.arange(len(self.targets))
        rows = balanced(self.lengths, self.grades, random) if self.settings.balance else rows
        return [rows[own] for own in shuffled_batches(len(rows), self.settings.batch_size, random)]

    def loss(self, batch: Indices, step: Step) -> Any:
        own = {side: self._tensor(vectors[batch]) for side, vectors in self.sides.items()}
        raw = sum((own[s] @ form * own["response"]).sum(dim=1) for s, form in self.network.items())
        errors = raw * (self.start.scale / self.unit) - self._tensor(self.targets[batch])
        norms = sum(form.norm() for form in self.network.values())
        return errors.square().mean() + self.settings.penalty * norms

    def evaluate(self) -> dict[str, float]:
        return _figures(self.model(), *self.dev)

    def model(self) -> AdemModel:
        forms = {side: self.network[side].detach().cpu().numpy() for side in self.start.forms}
        return replace(self.start, forms=forms)

    def _tensor(self, array: Array) -> Any:
        return self.torch.tensor(array, dtype=self.torch.float32, device=self.device)
