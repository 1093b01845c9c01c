"""The one training loop."""

import math
import time
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field
from typing import Any, Final

import numpy as np

from textgauge.engine.progress import progress_bar
from textgauge.errors import InputError
from textgauge.models.memory import if_memory_runs_out
from textgauge.models.runtime import Device, Runtime, neural
from textgauge.threads import thread_count
from textgauge.training import checkpoint
from textgauge.training.session import Session
from textgauge.training.settings import LoopSettings
from textgauge.training.task import Step, Task

_BAR: Final = 1000  # divisions of the progress bar
_QUIET: Final = 2.0  # the fewest seconds between two lines of progress
_BUILD, _EPOCH, _STEP, _EVALUATE = range(4)  # streams of random numbers


@dataclass
class Course:
    """How far a stage has come, and what it found on the way."""

    steps: int = 0
    epoch: int = 0
    #: The next batch of that epoch.
    batch: int = 0
    #: The losses since the last evaluation: their sum and their number.
    loss: float = 0.0
    losses: int = 0
    #: For each evaluation: step, epoch, training_loss, and the task's own figures.
    history: list[dict[str, float]] = field(default_factory=list)
    #: The entry of the history whose weights are kept; None for the last.
    best: int | None = None
    finished: bool = False

    @property
    def kept(self) -> dict[str, float]:
        return self.history[-1 if self.best is None else self.best]


def fit(task: Task[Any], settings: LoopSettings, session: Session, stage: str = "train") -> Course:
    """Train, and leave `task.network` with its best weights, in evaluation mode.

    A job may have several stages, each with a name of its own. On resuming, a stage that had
    finished only loads its weights.
    """
    task.device = Runtime.choose(settings.device, "float32").device
    advice = (
        f"Training ran out of memory. Lower --batch-size from {settings.batch_size}, or train a "
        "smaller model."
    )
    with _borrowed(task.device, thread_count(settings.threads)), if_memory_runs_out(advice):
        course = _Loop(task, settings, session, stage).run()
    session.stages[stage] = {"steps": course.steps, "kept": course.kept, "history": course.history}
    if course.best is None and task.measure in course.kept:
        session.warn(
            f"{stage}: the held-out {task.measure} was never defined, so the last weights were "
            "kept. The model may give every example the same answer."
        )
    return course


@contextmanager
def _borrowed(device: Device, threads: int) -> Iterator[None]:
    """The caller gets PyTorch back with the threads and the random state that it had."""
    torch = neural("torch")
    before = torch.get_num_threads()
    torch.set_num_threads(threads)
    try:
        with torch.random.fork_rng(devices=[0] if device == "cuda" else []), torch.enable_grad():
            yield
    finally:
        torch.set_num_threads(before)


class _Loop:
    """A step's randomness follows from its number, so a checkpoint needs no generator's state."""

    def __init__(
        self, task: Task[Any], settings: LoopSettings, session: Session, stage: str
    ) -> None:
        self.task, self.settings, self.stage = task, settings, stage
        self.torch, self.report = neural("torch"), session.destination.report
        self.path = session.workspace / f"{stage}.safetensors"
        self._seed(_BUILD, 0)
        task.network = task.build().to(task.device)
        self.optimizer = task.optimizer(settings)
        self.peaks = [group["lr"] for group in self.optimizer.param_groups]
        self.course = Course()
        self.best_weights: dict[str, Any] | None = None
        self.saved_at = self.reported_at = time.monotonic()

    def run(self) -> Course:
        if self.path.exists():
            self._resume()
        course, shown = self.course, 0
        with progress_bar(f"Training ({self.stage})", _BAR) as advance:
            while not course.finished:
                random = np.random.default_rng(self._seed(_EPOCH, course.epoch))
                batches, epoch = self.task.batches(course.epoch, random), course.epoch
                if not len(batches):
                    raise InputError("There are no examples to train on. Give more data.")
                while course.epoch == epoch and not course.finished:
                    progress = self._step(batches[course.batch], len(batches))
                    self._move_on(len(batches))
                    advance(int(progress * _BAR) - shown)
                    shown = int(progress * _BAR)
        self.task.network.eval()
        return course

    def _seed(self, stream: int, number: int) -> int:
        key = [self.settings.seed, zlib.crc32(self.stage.encode()), stream, number]
        seed = int(np.random.SeedSequence(key).generate_state(1)[0])
        on_cpu = self.task.device == "cpu"  # seeding every device is slow
        (self.torch.default_generator if on_cpu else self.torch).manual_seed(seed)
        return seed

    def _step(self, batch: object, batches: int) -> float:
        task, settings, course = self.task, self.settings, self.course
        progress = max(
            (course.epoch + (course.batch + 0.5) / batches) / settings.epochs,
            (course.steps + 0.5) / (settings.steps or math.inf),
        )
        step = Step(course.steps, course.epoch, progress, self._seed(_STEP, course.steps))
        for group, peak in zip(self.optimizer.param_groups, self.peaks, strict=True):
            group["lr"] = peak * task.rate(step, settings)
        task.network.train()
        self.optimizer.zero_grad()
        loss = task.loss(batch, step)
        if not math.isfinite(value := loss.item()):
            raise self._diverged(f"the loss is {value}")
        loss.backward()
        if settings.clip is not None:
            self.torch.nn.utils.clip_grad_norm_(task.network.parameters(), settings.clip)
        self.optimizer.step()
        with self.torch.no_grad():
            task.after_step(step)
        course.loss += value
        course.losses += 1
        return progress

    def _move_on(self, batches: int) -> None:
        settings, course = self.settings, self.course
        course.steps += 1
        course.batch = (course.batch + 1) % batches
        course.epoch += course.batch == 0
        course.finished = course.epoch == settings.epochs or course.steps == settings.steps
        every = settings.evaluate_every
        if course.finished or (course.steps % every if every else course.batch) == 0:
            self._evaluate(course.epoch + course.batch / batches)
        if course.finished and self.best_weights is not None:
            self.task.network.load_state_dict(self.best_weights, strict=False)
        if course.finished or time.monotonic() - self.saved_at >= settings.checkpoint_seconds:
            self._save()

    def _evaluate(self, epochs: float) -> None:
        task, course = self.task, self.course
        if not all(weight.isfinite().all() for weight in task.network.parameters()):
            raise self._diverged("the weights are no longer finite")
        self._seed(_EVALUATE, course.steps)
        task.network.eval()
        with self.torch.no_grad():
            figures = {name: float(value) for name, value in task.evaluate().items()}
        figures = {"training_loss": course.loss / course.losses} | figures
        course.loss, course.losses = 0.0, 0
        value = figures[task.measure] if len(figures) > 1 else math.nan
        sign = 1 if task.higher_is_better else -1
        if math.isfinite(value) and (
            course.best is None or sign * value > sign * course.kept[task.measure]
        ):
            course.best = len(course.history)
            weights = self._weights().items()
            self.best_weights = {name: own.detach().to("cpu", copy=True) for name, own in weights}
        course.history.append({"step": course.steps, "epoch": epochs, **figures})
        if course.best is not None and self.settings.patience is not None:
            course.finished |= len(course.history) - 1 - course.best >= self.settings.patience
        if time.monotonic() - self.reported_at >= _QUIET:
            shown = ", ".join(f"{name} {value:.4g}" for name, value in figures.items())
            self.report(f"{self.stage}: epoch {round(epochs, 2):g}, step {course.steps}, {shown}")
            self.reported_at = time.monotonic()

    def _diverged(self, reason: str) -> InputError:
        self.path.unlink(missing_ok=True)  # resuming would only diverge again
        return InputError(
            f"Training diverged at step {self.course.steps + 1}: {reason}. No model was written. "
            f"Lower --learning-rate from {self.settings.learning_rate:g}, or set --clip."
        )

    def _weights(self) -> dict[str, Any]:
        """All but the frozen ones, which `build` gives again."""
        network = self.task.network
        weights = network.named_parameters(remove_duplicate=False)
        frozen = {name for name, weight in weights if not weight.requires_grad}
        return {name: own for name, own in network.state_dict().items() if name not in frozen}

    def _save(self) -> None:
        task, course = self.task, self.course
        state = {
            "course": asdict(course),
            "weights": self._weights(),
            "task": task.state(),
        }
        if not course.finished:
            state |= {"optimizer": self.optimizer.state_dict(), "best": self.best_weights}
        checkpoint.save(self.path, state)
        self.saved_at = time.monotonic()

    def _resume(self) -> None:
        state = checkpoint.load(self.path)
        self.course = Course(**state["course"])
        self.task.network.load_state_dict(state["weights"], strict=False)
        self.task.restore(state["task"])
        if not self.course.finished:
            self.optimizer.load_state_dict(state["optimizer"])
            self.best_weights = state["best"]
        self.report(f"{self.stage}: resuming from the checkpoint at step {self.course.steps}")
