"""Matrix products whose weights are held in 16 bits, laid out once for the processor's kernel."""

import math

import torch
from torch import Tensor, nn

# Float16 ends just short of 2**16. With the largest weight moved up to there, it holds exactly
# every bfloat16 weight down to 2**-31 of the largest.
LARGEST_EXPONENT = 15


class Bfloat16Linear(nn.Module):
    """Torch would otherwise rearrange the weights for oneDNN's kernel at every pass."""

    def __init__(self, linear: nn.Linear) -> None:
        super().__init__()
        self._packed = torch.ops.mkldnn._reorder_linear_weight(linear.weight.detach(), 256)
        self._bias = None if linear.bias is None else linear.bias.detach()

    def forward(self, inputs: Tensor) -> Tensor:
        product = torch.ops.mkldnn._linear_pointwise
        outputs: Tensor = product(inputs, self._packed, self._bias, "none", [], "")
        return outputs


class CompactLinear(nn.Module):
    """Float32 arithmetic with nothing rounded: FBGEMM widens the weights in its registers."""

    def __init__(self, linear: nn.Linear) -> None:
        super().__init__()
        weight = linear.weight.detach().to(torch.float32, copy=True)
        self._scale = 1.0  # a power of two, so scaling rounds nothing
        if linear.weight.dtype == torch.bfloat16:
            largest = max(abs(float(bound)) for bound in weight.aminmax())
            self._scale = 2.0 ** (math.frexp(largest)[1] - LARGEST_EXPONENT)
        bias = None if linear.bias is None else linear.bias.detach().float() / self._scale
        self._packed = torch.ops.quantized.linear_prepack_fp16(weight.div_(self._scale), bias)

    def forward(self, inputs: Tensor) -> Tensor:
        outputs: Tensor = torch.ops.quantized.linear_dynamic_fp16(inputs, self._packed)
        return outputs.mul_(self._scale)


def has_bfloat16() -> bool:
    return bool(torch.backends.mkldnn.is_available() and torch.cpu._is_avx512_bf16_supported())


def is_available() -> bool:
    """True on x86 processors with AVX2, under a torch that still has the kernel."""
    return (
        torch.backends.quantized.engine in ("x86", "fbgemm")
        and torch.backends.cpu.get_cpu_capability().startswith("AVX")
        and hasattr(torch.ops.quantized, "linear_dynamic_fp16")
    )
