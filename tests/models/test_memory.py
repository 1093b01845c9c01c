"""What happens when PyTorch cannot have the memory that it asks for."""

import pytest

from textgauge.models.batches import in_batches
from textgauge.models.runtime import Runtime, loading

torch = pytest.importorskip("torch")


def exhaust_the_cpu(*_, **__):
    torch.empty(1 << 60, dtype=torch.uint8)


def exhaust_a_gpu(*_, **__):
    raise torch.OutOfMemoryError("CUDA out of memory")


@pytest.fixture(params=[exhaust_the_cpu, exhaust_a_gpu])
def exhaust(request):
    return request.param


def test_a_batch_is_halved_until_it_fits(exhaust):
    def run(batch):
        if len(batch) > 2:
            exhaust()
        return [(i, len(batch)) for i in batch]

    assert in_batches([5] * 8, 40, run) == [(i, 2) for i in range(8)]


def test_one_text_that_does_not_fit_is_named(exhaust):
    with pytest.raises(MemoryError, match="One text of 5 tokens"):
        in_batches([5] * 8, 40, exhaust)


def test_another_fault_is_not_taken_for_it():
    with pytest.raises(RuntimeError, match="size"):
        in_batches([5] * 8, 40, lambda batch: torch.ones(2) + torch.ones(3))


def test_training_ends_with_one_message(exhaust, cli, write, tmp_path, monkeypatch):
    monkeypatch.setattr(torch.Tensor, "backward", exhaust)
    data = write("a.csv", ["source,target", *(f"rain {n},hail {n}" for n in range(9))])
    done = cli("train", "seq2seq", data, "-o", tmp_path / "m", "--batch-size", 4, "--size", 8)
    assert done.status == 1
    assert "Lower --batch-size from 4" in done.err.splitlines()[-1]
    assert not list(tmp_path.glob("m*"))


def test_a_model_that_does_not_fit_is_not_called_damaged(exhaust):
    pytest.importorskip("transformers")
    with pytest.raises(MemoryError, match="does not fit"), loading(None):
        exhaust()
    model = torch.nn.Linear(1, 1)
    model.to = exhaust
    with pytest.raises(MemoryError, match="does not fit"):
        Runtime("cpu", "float32").place(model)
