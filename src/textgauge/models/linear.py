"""Faster matrix products for a model's linear layers on a CPU, where nearly all its time goes."""

import platform
from functools import cache, partial
from typing import Any, Final

from textgauge.models.batches import BUDGETS

_LARGEST: Final = 127
_TINY: Final = 1e-30
# Scaling takes several passes, so it goes by blocks of this many numbers, which stay in the cache.
_BLOCK: Final = 1 << 17


def speed_up(torch: Any, layer: Any) -> None:
    """Send it through oneDNN. PyTorch's default on x86, MKL, runs at half the speed on AMD's."""
    if _has_onednn(torch):
        # A layer that is never run is never laid out.
        weight = cache(partial(_laid_out, torch, layer.weight))
        bias = layer.bias
        layer.forward = lambda inputs: _onednn_product(torch, weight(), bias, inputs)


def _laid_out(torch: Any, weight: Any) -> Any:
    """The weights in oneDNN's own order, which it would otherwise make anew for each batch."""
    return torch.ops.mkldnn._reorder_linear_weight(weight.contiguous(), BUDGETS["cpu"])


def _onednn_product(torch: Any, weight: Any, bias: Any, inputs: Any) -> Any:
    return torch.ops.mkldnn._linear_pointwise(inputs.contiguous(), weight, bias, "none", [], "")


@cache
def _has_onednn(torch: Any) -> bool:
    """The operators are not public, so they are tried first."""
    if platform.machine().lower() not in ("x86_64", "amd64"):
        return False
    sample = torch.arange(6.0).reshape(2, 3)
    try:
        product = _onednn_product(torch, _laid_out(torch, sample), None, sample)
        return bool(product.equal(sample @ sample.T))
    except (AttributeError, RuntimeError, TypeError):
        return False


def quantize(torch: Any, layer: Any) -> None:
    """Round its weights, and each token's input on a scale of its own, to 8 bits.

    PyTorch's dynamic quantisation has one scale for a whole batch. The huge values of a few tokens
    then wipe out the others', and a score depends on which texts were beside it.
    """
    rounded, scales = _rounded(torch, layer.weight)
    weight, scales = rounded.T.contiguous(), scales.flatten()
    bias = torch.zeros_like(scales) if layer.bias is None else layer.bias
    layer.weight = torch.nn.Parameter(weight.T, requires_grad=False)

    def product(inputs: Any) -> Any:
        rows, own = _rounded(torch, inputs.reshape(-1, len(weight)))
        sums = torch._int_mm(rows, weight)
        outputs = sums.view(torch.float32)
        for at in _blocks(sums):
            torch.addcmul(bias, sums[at].float().mul_(scales), own[at], out=outputs[at])
        return outputs.view(*inputs.shape[:-1], len(scales))

    layer.forward = product


def _rounded(torch: Any, rows: Any) -> tuple[Any, Any]:
    rounded, scales = torch.empty(rows.shape, dtype=torch.int8), torch.empty(len(rows), 1)
    for at in _blocks(rows):
        block = rows[at]
        scales[at] = block.abs().amax(dim=1, keepdim=True).clamp_(min=_TINY) / _LARGEST
        rounded[at] = (block / scales[at]).round_()
    return rounded, scales


def _blocks(rows: Any) -> list[slice]:
    step = max(1, _BLOCK // rows.shape[1])
    return [slice(start, start + step) for start in range(0, len(rows), step)]
