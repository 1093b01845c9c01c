"""Ways to cut the tail off a distribution. Each keeps the most probable token.

A truncation takes log-probabilities, rows x vocabulary, and marks the tokens that it keeps.
Tokens that are equally probable share their fate, so the vocabulary's order does not matter.
"""

import math
from collections.abc import Callable
from typing import TypeAlias

import numpy as np
import torch
from torch import Tensor

Truncation: TypeAlias = Callable[[Tensor], Tensor]


def top_k(logprobs: Tensor, *, k: int) -> Tensor:
    """The k most probable."""
    return logprobs >= logprobs.topk(min(k, logprobs.shape[1])).values[:, -1:]


def top_p(logprobs: Tensor, *, p: float) -> Tensor:
    """The most probable, up to and including the first whose running total exceeds p."""
    if p >= 1:  # rounding could take the total above 1 before the last token
        return logprobs > -math.inf
    ordered = _descending(logprobs)
    last = (ordered.exp().cumsum(1)[:, :-1] <= p).sum(1, keepdim=True)
    return logprobs >= ordered.gather(1, last)


def _descending(values: Tensor) -> Tensor:
    if values.device.type != "cpu":
        return values.sort(descending=True).values
    # PyTorch also finds the order, which on a CPU takes longer than a small model's step.
    return -torch.from_numpy(np.sort((-values).numpy()))


def epsilon(logprobs: Tensor, *, epsilon: float) -> Tensor:
    """Those with a probability of epsilon or more (Hewitt et al. 2022)."""
    return _at_least(logprobs, epsilon)


def eta(logprobs: Tensor, *, epsilon: float) -> Tensor:
    """As epsilon, with a lower threshold where the entropy is high (Hewitt et al. 2022)."""
    entropy = torch.special.entr(logprobs.exp()).sum(1, keepdim=True)
    return _at_least(logprobs, (math.sqrt(epsilon) * (-entropy).exp()).clamp(max=epsilon))


def _at_least(logprobs: Tensor, threshold: Tensor | float) -> Tensor:
    return (logprobs.exp() >= threshold) | (logprobs == logprobs.amax(1, keepdim=True))


def tempered(scores: Tensor, temperature: float) -> Tensor:
    """Log-probabilities at this temperature; minus infinity where a row allows nothing."""
    # With the best score at 0, no temperature is low enough to overflow it.
    shifted = (scores - scores.amax(1, keepdim=True)) / temperature
    return shifted.log_softmax(1).nan_to_num(nan=-math.inf, neginf=-math.inf)
