"""Float32 matrix products whose weights are held in 16 bits, with nothing rounded.

Publishers ship 16-bit weights, so widening them in memory only doubles what each pass must fetch.
FBGEMM's kernel widens them in its registers instead.
"""

import math

import torch
from torch import Tensor, nn

# Float16 ends just short of 2**16. With the largest weight moved up to there, it holds exactly
# every bfloat16 weight down to 2**-31 of the largest.
LARGEST_EXPONENT = 15


class CompactLinear(nn.Module):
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


def is_available() -> bool:
    """True on x86 processors with AVX2, under a torch that still has the kernel."""
    return (
        torch.backends.quantized.engine in ("x86", "fbgemm")
        and torch.backends.cpu.get_cpu_capability().startswith("AVX")
        and hasattr(torch.ops.quantized, "linear_dynamic_fp16")
    )
