"""The training loop, on a small regression."""

import copy
import math
import os
import signal
from dataclasses import replace

import numpy as np
import pytest

import textgauge as tg
from textgauge.models.folder import open_model
from textgauge.training import checkpoint
from textgauge.training.loop import fit
from textgauge.training.session import Destination, session
from textgauge.training.settings import LoopSettings
from textgauge.training.task import Step, Task, shuffled_batches, weights_of

torch = pytest.importorskip("torch")

X = torch.tensor(np.random.default_rng(0).normal(size=(40, 3)), dtype=torch.float32)
Y = X @ torch.tensor([[1.0], [-2.0], [0.5]])
SETTINGS = LoopSettings(epochs=3, batch_size=10, learning_rate=0.05, threads=1, device="cpu")


class Toy(Task):
    """It uses every kind of randomness and state that a task may."""

    def __init__(self, stop_at=None, held_out=None):
        self.stop_at, self.held_out, self.drift, self.taken = stop_at, held_out, np.zeros(1), []

    def build(self):
        layers = torch.nn.Linear(3, 8), torch.nn.Dropout(0.2), torch.nn.Linear(8, 1)
        layers[0].bias.requires_grad_(False)
        return torch.nn.Sequential(*layers)

    def batches(self, epoch, random):
        return shuffled_batches(30, 10, random)

    def loss(self, batch, step):
        if step.number == self.stop_at:
            raise KeyboardInterrupt
        self.taken.append(step.number)
        self.drift += step.random.normal() / 100
        return (self.network(X[batch]) - Y[batch] - self.drift.item()).square().mean()

    def evaluate(self):
        if self.held_out is not None:
            self.held_out_weights = [*getattr(self, "held_out_weights", []), self.snapshot()]
            return {"loss": self.held_out.pop(0)}
        return {"loss": (self.network(X[30:]) - Y[30:]).square().mean()}

    def snapshot(self):
        return self.network[2].weight.tolist()

    def state(self):
        return {"drift": self.drift}

    def restore(self, state):
        self.drift = state["drift"]


def train(folder, task=None, settings=SETTINGS, data="x", **destination):
    task = task or Toy()
    with session("toy", Destination(folder, **destination), settings, {"digest": data}) as job:
        course = fit(task, settings, job)
        return job.finish({}, weights_of(task.network), [course.kept])


def interrupted(folder, step=4, settings=SETTINGS):
    with pytest.raises(KeyboardInterrupt):
        train(folder, Toy(step), replace(settings, checkpoint_seconds=0))
    assert not folder.exists()


def test_it_learns_and_the_seed_alone_decides_the_result(tmp_path):
    settings = replace(SETTINGS, epochs=15)
    first = train(tmp_path / "a", settings=settings)
    assert first.results[0]["loss"] < 0.1 * Y.var()
    torch.manual_seed(5)
    before, threads = torch.get_rng_state(), torch.get_num_threads()
    assert train(tmp_path / "b", settings=settings).revision == first.revision
    assert torch.get_rng_state().equal(before)
    assert torch.get_num_threads() == threads
    assert train(tmp_path / "c", settings=replace(settings, seed=1)).revision != first.revision
    assert sorted(path.name for path in tmp_path.iterdir()) == ["a", "b", "c"]


def test_it_equals_a_loop_written_by_hand(tmp_path):
    class Plain(Toy):
        def build(self):
            self.start = torch.nn.Linear(3, 1)
            return copy.deepcopy(self.start)

        def batches(self, epoch, random):
            return [slice(0, 20), slice(20, 40)]

        def loss(self, batch, step):
            return (self.network(X[batch]) - Y[batch]).square().mean()

        def evaluate(self):
            return {}

        def after_step(self, step):
            self.network.weight.clamp_(-0.6, 0.6)

    task = Plain()
    settings = replace(SETTINGS, optimizer="sgd", schedule="linear", clip=1, learning_rate=0.5)
    train(tmp_path / "m", task, settings)
    network = task.start
    for k in range(6):
        rows = slice(20 * (k % 2), 20 * (k % 2) + 20)
        network.zero_grad()
        (network(X[rows]) - Y[rows]).square().mean().backward()
        torch.nn.utils.clip_grad_norm_(network.parameters(), 1)
        with torch.no_grad():
            for weight in network.parameters():
                weight -= 0.5 * (1 - (k + 0.5) / 6) * weight.grad
            network.weight.clamp_(-0.6, 0.6)
    saved = open_model(tmp_path / "m").arrays()
    assert saved["weight"] == pytest.approx(network.weight.detach().numpy())
    assert saved["bias"] == pytest.approx(network.bias.detach().numpy())


@pytest.mark.parametrize(
    ("optimizer", "step"), [("adam", 1), ("adamw", 3), ("adagrad", 4), ("adadelta", 8), ("sgd", 5)]
)
def test_resuming_gives_the_same_model(tmp_path, optimizer, step):
    settings = replace(SETTINGS, optimizer=optimizer, schedule="cosine", warmup=0.2)
    whole = train(tmp_path / "whole", settings=settings)
    interrupted(tmp_path / "m", step, settings)
    task, lines = Toy(), []
    resumed = train(tmp_path / "m", task, settings, report=lines.append)
    assert (resumed.revision, resumed.card) == (whole.revision, whole.card)
    assert task.taken == list(range(step, 9))
    assert f"step {step}" in lines[0]
    assert not (tmp_path / "m.partial").exists()


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
@pytest.mark.filterwarnings("ignore::DeprecationWarning")
def test_a_kill_while_a_checkpoint_is_written(tmp_path):
    whole = train(tmp_path / "whole")
    if not (child := os.fork()):
        try:
            import safetensors.torch

            save = safetensors.torch.save_file

            def torn(tensors, path, metadata):
                save(tensors, path, metadata)
                if len(task.taken) == 5:
                    os.truncate(path, 100)
                    os.kill(os.getpid(), signal.SIGKILL)

            safetensors.torch.save_file, task = torn, Toy()
            train(tmp_path / "m", task, replace(SETTINGS, checkpoint_seconds=0))
        finally:
            os._exit(1)
    assert os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]) == -signal.SIGKILL
    task = Toy()
    assert train(tmp_path / "m", task).revision == whole.revision
    assert task.taken[0] == 4


def test_a_finished_stage_is_not_trained_again(tmp_path):
    def both(first, second):
        with session("toy", Destination(tmp_path / "m"), SETTINGS, {}) as job:
            fit(first, SETTINGS, job, "first")
            fit(second, SETTINGS, job, "second")
            return job.finish({}, weights_of(second.network), [])

    before, after = Toy(), Toy()
    with pytest.raises(KeyboardInterrupt):
        both(before, Toy(1))
    assert list(both(after, Toy()).card["stages"]) == ["first", "second"]
    assert (after.taken, after.snapshot()) == ([], before.snapshot())


def test_other_settings_or_data_never_resume(tmp_path):
    folder = tmp_path / "m"
    interrupted(folder)
    with pytest.raises(tg.InputError, match=r"differs .* epochs \(was 3\).*--restart"):
        train(folder, settings=replace(SETTINGS, epochs=4))
    with pytest.raises(tg.InputError, match=r"differs .* data"):
        train(folder, data="y")
    task = Toy()
    train(folder, task, data="y", restart=True)
    assert task.taken[0] == 0


@pytest.mark.parametrize("damage", [lambda b: b[:50], lambda b: b[:-1] + bytes([b[-1] ^ 1])])
def test_a_damaged_checkpoint(tmp_path, damage):
    interrupted(tmp_path / "m")
    file = tmp_path / "m.partial" / "train.safetensors"
    file.write_bytes(damage(file.read_bytes()))
    with pytest.raises(tg.InputError, match=r"is damaged.*--restart"):
        train(tmp_path / "m")


def test_a_folder_of_the_users_is_not_taken_for_checkpoints(tmp_path, write):
    note = write("m.partial/notes.txt", "mine")
    with pytest.raises(tg.InputError, match="something else is there"):
        train(tmp_path / "m", restart=True)
    assert note.read_text() == "mine"


def test_two_jobs_cannot_share_a_folder(tmp_path):
    with session("toy", Destination(tmp_path / "m"), SETTINGS, {}) as job:
        with pytest.raises(tg.InputError, match="Another process"):
            train(tmp_path / "m")
        assert job.workspace.exists()


@pytest.mark.parametrize(("higher", "best", "steps"), [(False, 2, 10), (True, 1, 8)])
def test_early_stopping_keeps_the_best_weights(tmp_path, higher, best, steps):
    task = Toy(held_out=[math.nan, 5, 2, 3, 2, 9, 0])
    task.higher_is_better = higher
    settings = replace(SETTINGS, epochs=50, patience=2, evaluate_every=2)
    stage = train(tmp_path / "m", task, settings).card["stages"]["train"]
    assert (stage["steps"], stage["kept"]["step"]) == (steps, 2 * best + 2)
    assert task.snapshot() == task.held_out_weights[best]


def test_a_measure_that_is_never_defined(tmp_path):
    trained = train(tmp_path / "m", Toy(held_out=[math.nan] * 2), replace(SETTINGS, steps=4))
    assert "never defined" in trained.warnings[0]
    assert trained.results[0]["step"] == 4


def test_divergence_is_an_error_and_leaves_nothing(tmp_path):
    settings = replace(SETTINGS, optimizer="sgd", learning_rate=1000, checkpoint_seconds=0)
    with pytest.raises(tg.InputError, match=r"diverged at step \d.*--learning-rate"):
        train(tmp_path / "m", settings=settings)
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize(
    ("schedule", "late"),
    [("constant", 1), ("linear", 0.25), ("cosine", 0.14645), ("inverse_sqrt", 0.5)],
)
def test_schedules(schedule, late):
    settings = replace(SETTINGS, schedule=schedule, warmup=0.2)
    rates = [Toy().rate(Step(n, 0, n / 100, 0), settings) for n in (10, 20, 80)]
    assert rates == pytest.approx([0.5, 1, late], abs=1e-5)


def test_batches_hold_every_example_once_and_can_go_by_length():
    lengths = np.random.default_rng(0).integers(100, size=203)
    batches = shuffled_batches(203, 8, np.random.default_rng(1), lengths)
    assert sorted(np.concatenate(batches)) == list(range(203))
    assert max(np.ptp(lengths[batch]) for batch in batches) < 15


def test_a_checkpoint_keeps_types(tmp_path):
    plain = {1: (0.9, None), "tensor": [True, "x", math.inf], (2, 3): {}}
    tensors = [torch.tensor(3), X.T.bfloat16(), X[:0], X, X]
    checkpoint.save(tmp_path / "c", [plain, tensors, np.arange(3)])
    found = checkpoint.load(tmp_path / "c")
    assert found[0] == plain
    assert all(a.equal(b) and a.dtype == b.dtype for a, b in zip(found[1], tensors, strict=True))
    assert isinstance(found[2], np.ndarray)
