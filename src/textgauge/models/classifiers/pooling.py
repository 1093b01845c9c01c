"""Pooling over time. Maps are batch x channels x positions, of which each text owns the first few.

Whatever lies beyond a text's own `counts` positions is padding, and never reaches the result.
"""

import torch
from torch import Tensor


def max_pool(maps: Tensor, counts: Tensor) -> Tensor:
    """batch x channels x 1"""
    return _masked(maps, counts, -torch.inf).max(dim=2, keepdim=True).values


def average_pool(maps: Tensor, counts: Tensor) -> Tensor:
    """batch x channels x 1"""
    return _masked(maps, counts, 0.0).sum(dim=2, keepdim=True) / counts[:, None, None]


def k_max_pool(maps: Tensor, k: int, counts: Tensor | None = None) -> Tensor:
    """batch x channels x k: the k largest values in the order of the text, then zeros if need be.

    >>> k_max_pool(torch.tensor([[[2.0, 1.0, 5.0, 3.0]]]), 3).tolist()
    [[[2.0, 5.0, 3.0]]]
    """
    if counts is not None:
        maps = _masked(maps, counts, -torch.inf)
    maps = torch.nn.functional.pad(maps, (0, max(0, k - maps.shape[2])), value=-torch.inf)
    # A stable sort takes the earliest of equal values, however long the padding is.
    largest = maps.detach().argsort(dim=2, descending=True, stable=True)[:, :, :k]
    kept = maps.gather(2, largest.sort(dim=2).values)
    return kept.masked_fill(kept == -torch.inf, 0.0)


def _masked(maps: Tensor, counts: Tensor, value: float) -> Tensor:
    padding = torch.arange(maps.shape[2], device=maps.device) >= counts[:, None, None]
    return maps.masked_fill(padding, value)
