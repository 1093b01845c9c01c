"""Faster matrix products for a model's linear layers on a CPU, where nearly all its time goes."""

import platform
from functools import cache, partial
from typing import Any, Final

_LARGEST: Final = 127
_TINY: Final = 1e-30


def speed_up(torch: Any, layer: Any) -> None:
    """Send it through oneDNN. PyTorch's default on x86, MKL, runs at half the speed on AMD's."""
    if _has_onednn(torch):
        layer.forward = partial(_onednn_product, torch, layer.weight, layer.bias)


def _onednn_product(torch: Any, weight: Any, bias: Any, inputs: Any) -> Any:
    return torch.ops.mkldnn._linear_pointwise(inputs.contiguous(), weight, bias, "none", [], "")


@cache
def _has_onednn(torch: Any) -> bool:
    """The operator is not public, so it is tried first."""
    if platform.machine().lower() not in ("x86_64", "amd64"):
        return False
    sample = torch.arange(6.0).reshape(2, 3)
    try:
        return bool(_onednn_product(torch, sample, None, sample).equal(sample @ sample.T))
    except (AttributeError, RuntimeError, TypeError):
        return False


def quantize(torch: Any, layer: Any) -> None:
    """Round its weights, and each token's input on a scale of its own, to 8 bits.

    PyTorch's dynamic quantisation has one scale for a whole batch. The huge values of a few tokens
    then wipe out the others', and a score depends on which texts were beside it.
    """
    rounded, scales = _rounded(torch, layer.weight)
    weight, scales, bias = rounded.T.contiguous(), scales.flatten(), layer.bias
    layer.weight = torch.nn.Parameter(weight.T, requires_grad=False)

    def product(inputs: Any) -> Any:
        rows, own = _rounded(torch, inputs.reshape(-1, len(weight)))
        outputs = (torch._int_mm(rows, weight) * own).mul_(scales)
        return (outputs if bias is None else outputs.add_(bias)).view(*inputs.shape[:-1], -1)

    layer.forward = product


def _rounded(torch: Any, rows: Any) -> tuple[Any, Any]:
    scales = rows.abs().amax(dim=1, keepdim=True).clamp_(min=_TINY) / _LARGEST
    return (rows / scales).round_().to(torch.int8).contiguous(), scales
