"""`train seq2seq`, from its files to its folder."""

import importlib
from typing import TYPE_CHECKING, Final

from textgauge.models.runtime import Runtime, inference, neural
from textgauge.threads import thread_count
from textgauge.training.loop import fit
from textgauge.training.result import Trained
from textgauge.training.seq2seq.data import PairFiles
from textgauge.training.seq2seq.rewarding import Judge
from textgauge.training.seq2seq.settings import Seq2SeqSettings
from textgauge.training.session import Destination, session
from textgauge.training.task import weights_of

if TYPE_CHECKING:
    from textgauge.training.seq2seq.likelihood import TeacherForcing

#: Each method's task, as "module:Class" in this package. Rewriting changes only what is read.
_TASKS: Final = {
    "teacher-forcing": "likelihood:TeacherForcing",
    "rewriting": "likelihood:TeacherForcing",
    "scheduled-sampling": "scheduled_sampling:ScheduledSampling",
    "dagger": "dagger:Dagger",
    "self-critical": "self_critical:SelfCritical",
}
#: The share of the outputs' tokens that may be beyond the model before there is a warning.
_UNWRITABLE: Final = 0.02


def train_seq2seq(files: PairFiles, settings: Seq2SeqSettings, destination: Destination) -> Trained:
    device = Runtime.choose(settings.device, "float32").device
    from textgauge.training.seq2seq.starting import new_model, trained_model, with_room

    start = trained_model(settings.model, settings) if settings.model else None
    shape = settings.shape(start.network.shape if start else None)
    pairs = files.read(settings.dev_share, settings.seed)
    settings = settings.settled(shape, pairs.count, device == "cpu" and _has_bfloat16())
    judge = Judge.of(settings, pairs.train, pairs.dev)
    model = with_room(start, pairs) if start else new_model(shape, pairs, settings)
    module, _, name = _TASKS[settings.method].partition(":")
    kind = getattr(importlib.import_module(f"{__package__}.{module}"), name)
    task = kind(model, pairs, judge, settings)
    described = pairs.describe() | {"reward": dict(judge.reward.signatures)}
    described |= {"model_revision": start.revision} if start else {}
    with session("seq2seq", destination, settings, described, pairs.warnings) as job:
        job.warn(*_unwritable(task))
        with inference(thread_count(settings.threads)):
            before = [{"step": 0, **task.evaluate()}] if start and pairs.dev else []
        kept = fit(task, settings, job).kept
        job.warnings += judge.reward.warnings
        if before and kept["reward"] <= before[0]["reward"]:
            job.warn(f"The held-out reward is no higher than it was with {settings.model}.")
        results, notes = _results([*before, kept], len(pairs.dev), settings.reward)
        weights = weights_of(model.network)
        return job.finish(
            model.config(), weights, results, notes=notes, write=model.write_prototypes
        )


def _results(
    evaluations: list[dict[str, float]], inputs: int, reward: str
) -> tuple[list[dict[str, object]], list[str]]:
    """The rows of the table, and the note under it."""
    if not inputs:
        return [], [
            "No input was held out, so the last weights were kept and nothing was measured."
        ]
    rows: list[dict[str, object]] = [
        {"split": "dev", "inputs": inputs, **{key: own[key] for key in ("step", "loss", "reward")}}
        for own in evaluations
    ]
    return rows, [
        f"The reward is the mean {reward} of greedy outputs. It chose the step, so it is a little "
        "too good."
    ]


def _has_bfloat16() -> bool:
    """Without the instructions, bfloat16 is slower. Older PyTorch has no public test for them."""
    return bool(getattr(neural("torch").cpu, "_is_avx512_bf16_supported", bool)())


def _unwritable(task: "TeacherForcing") -> list[str]:
    vocabulary, copy = task.model.vocabulary, task.model.network.shape.copy
    known = set(vocabulary.words[: vocabulary.writable])
    lacking = sum(
        word not in known and not (copy and word in example.source.words)
        for example in task.examples
        for word in example.target
    )
    if (share := lacking / sum(task.lengths)) <= _UNWRITABLE:
        return []
    remedy = (
        "Train a new model" if task.settings.model else "Lower --min-count or raise --vocabulary"
    )
    return [
        f"{share:.0%} of the tokens of the training outputs are words that the model can neither "
        f"write nor copy, so it will put others in their place. {remedy} to keep more."
    ]
