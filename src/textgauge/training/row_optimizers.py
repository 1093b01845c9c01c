"""Adadelta and AdaGrad that touch only those rows of a table that have a gradient.

A batch uses a few hundred of a vocabulary's thousands of vectors. PyTorch's Adadelta takes no
sparse gradient at all. Its AdaGrad does, but takes about a quarter longer and prints a warning
about sparse tensors. The tests hold both of these to the steps of PyTorch's own.
"""

from collections.abc import Iterable
from typing import Any, Final

import torch
from torch import Tensor

#: Kim's values for Adadelta.
RHO, EPSILON = 0.95, 1e-6
_AVERAGES: Final = ("gradients", "updates")
_ADAGRAD_EPSILON: Final = 1e-10


class RowAdadelta(torch.optim.Optimizer):
    """After Zeiler (2012).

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
    rows, gradient = _by_row(weight)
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


class RowAdagrad(torch.optim.Optimizer):
    """After Duchi et al. (2011). A table with a sparse gradient does not decay."""

    def __init__(self, groups: Any, lr: float, weight_decay: float) -> None:
        super().__init__(groups, {"lr": lr, "weight_decay": weight_decay})

    @torch.no_grad()
    def step(self, closure: Any = None) -> None:
        for group in self.param_groups:
            for weight in (own for own in group["params"] if own.grad is not None):
                if not (state := self.state[weight]):
                    state["squares"] = torch.zeros_like(weight)
                squares = state["squares"]
                if weight.grad.is_sparse:
                    rows, gradient = _by_row(weight)
                    own = squares.index_select(0, rows).addcmul_(gradient, gradient)
                    squares.index_copy_(0, rows, own)
                    gradient.div_(own.sqrt_().add_(_ADAGRAD_EPSILON)).mul_(-group["lr"])
                    weight.index_add_(0, rows, gradient)
                else:
                    gradient = weight.grad.add_(weight, alpha=group["weight_decay"])
                    scale = squares.addcmul_(gradient, gradient).sqrt().add_(_ADAGRAD_EPSILON)
                    weight.addcdiv_(gradient, scale, value=-group["lr"])


def _by_row(weight: Any) -> tuple[Tensor, Tensor]:
    """The distinct rows that have a sparse gradient, and the sum of that for each."""
    rows, places = weight.grad._indices()[0].unique(return_inverse=True)
    sums = weight.new_zeros(len(rows), weight.shape[1])
    return rows, sums.index_add_(0, places, weight.grad._values())
