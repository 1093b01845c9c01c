"""Adadelta (Zeiler, 2012) that touches only those rows of a table that have a gradient."""

from collections.abc import Iterable
from typing import Any, Final

import torch
from torch import Tensor

#: Kim's values.
RHO, EPSILON = 0.95, 1e-6
_AVERAGES: Final = ("gradients", "updates")


class RowAdadelta(torch.optim.Optimizer):
    """It takes the steps of PyTorch's own, and also takes sparse gradients.

    A row without a gradient does not move. Its two running averages only decay, and that is made
    up for when it is next used. They are kept with epsilon added, so they never become denormal
    numbers, which are slow.
    """

    def __init__(self, weights: Iterable[Tensor], lr: float) -> None:
        super().__init__(weights, {"lr": lr, "steps": 0})

    @torch.no_grad()
    def step(self, closure: Any = None) -> None:
        for group in self.param_groups:
            group["steps"] += 1
            for weight in group["params"]:
                if weight.grad is None:
                    continue
                if not (state := self.state[weight]):
                    state |= {name: torch.full_like(weight, EPSILON) for name in _AVERAGES}
                    state["used"] = weight.new_zeros(len(weight))
                if weight.grad.is_sparse:
                    _step_rows(weight, state, group["steps"], group["lr"])
                else:
                    update = _update(weight.grad, *(state[name] for name in _AVERAGES))
                    weight.sub_(update, alpha=group["lr"])


def _step_rows(weight: Any, state: dict[str, Tensor], step: int, rate: float) -> None:
    rows, places = weight.grad._indices()[0].unique(return_inverse=True)
    gradient = weight.new_zeros(len(rows), weight.shape[1])
    gradient.index_add_(0, places, weight.grad._values())
    decay = RHO ** (step - 1 - state["used"][rows, None]).clamp(max=600)  # by then nothing is left
    floor = EPSILON * (1 - decay)
    averages = [state[name].index_select(0, rows).mul_(decay).add_(floor) for name in _AVERAGES]
    weight.index_add_(0, rows, _update(gradient, *averages), alpha=-rate)
    for name, average in zip(_AVERAGES, averages, strict=True):
        state[name].index_copy_(0, rows, average)
    state["used"][rows] = step


def _update(gradient: Tensor, gradients: Tensor, updates: Tensor) -> Tensor:
    """The step to take. It moves both averages of squares on."""
    floor = gradient.new_tensor((1 - RHO) * EPSILON)
    torch.add(floor, gradients, alpha=RHO, out=gradients).addcmul_(
        gradient, gradient, value=1 - RHO
    )
    update = (updates / gradients).sqrt_().mul_(gradient)
    torch.add(floor, updates, alpha=RHO, out=updates).addcmul_(update, update, value=1 - RHO)
    return update
