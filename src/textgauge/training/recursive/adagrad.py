"""AdaGrad (Duchi et al. 2011) that touches only those rows of a table that have a gradient."""

from typing import Any, Final

import torch

_EPSILON: Final = 1e-10


class RowAdagrad(torch.optim.Optimizer):
    """It takes the steps of PyTorch's own, without the cost of its sparse arithmetic."""

    def __init__(self, groups: Any, lr: float, weight_decay: float) -> None:
        super().__init__(groups, {"lr": lr, "weight_decay": weight_decay})

    @torch.no_grad()
    def step(self, closure: Any = None) -> None:
        for group in self.param_groups:
            for weight in (own for own in group["params"] if own.grad is not None):
                if not (state := self.state[weight]):
                    state["squares"] = torch.zeros_like(weight)
                squares, gradient = state["squares"], weight.grad
                if gradient.is_sparse:
                    rows, places = gradient._indices()[0].unique(return_inverse=True)
                    zeros = weight.new_zeros(len(rows), weight.shape[1])
                    gradient = zeros.index_add_(0, places, gradient._values())
                    own = squares.index_select(0, rows).addcmul_(gradient, gradient)
                    squares.index_copy_(0, rows, own)
                    gradient.div_(own.sqrt_().add_(_EPSILON)).mul_(-group["lr"])
                    weight.index_add_(0, rows, gradient)
                else:
                    gradient.add_(weight, alpha=group["weight_decay"])
                    scale = squares.addcmul_(gradient, gradient).sqrt().add_(_EPSILON)
                    weight.addcdiv_(gradient, scale, value=-group["lr"])
