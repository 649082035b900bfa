"""Matrix products whose weights are held in 16 bits, laid out once for the processor's kernel."""

import math
from collections.abc import Callable
from functools import lru_cache, partial
from operator import call
from typing import Any

import torch
from torch import Tensor, nn

from graphinsight_core.models.embedded.interruptions import check_stop
from graphinsight_core.models.protocol import Watch

Product = Callable[[Tensor], Tensor]
# Float16 ends just short of 2**16. With the largest weight moved up to there, it holds exactly
# every bfloat16 weight down to 2**-31 of the largest.
LARGEST_EXPONENT = 15
# These layers get the same input as the one named. One wide product is faster than several.
SAME_INPUT_AS = {"k_proj": "q_proj", "v_proj": "q_proj", "up_proj": "gate_proj"}


def bfloat16_product(weight: Tensor, bias: Tensor | None) -> Product:
    """Torch would otherwise rearrange the weights for oneDNN's kernel at every pass."""
    packed = torch.ops.mkldnn._reorder_linear_weight(weight, 256)
    return lambda inputs: torch.ops.mkldnn._linear_pointwise(inputs, packed, bias, "none", [], "")


def float32_product(weight: Tensor, bias: Tensor | None) -> Product:
    """Float32 arithmetic with nothing rounded: FBGEMM widens the weights in its registers."""
    widened, scale = weight.to(torch.float32, copy=True), 1.0
    if weight.dtype == torch.bfloat16:
        largest = max(abs(float(bound)) for bound in widened.aminmax())
        scale = 2.0 ** (math.frexp(largest)[1] - LARGEST_EXPONENT)  # so scaling rounds nothing
    bias = None if bias is None else bias.float() / scale
    packed = torch.ops.quantized.linear_prepack_fp16(widened.div_(scale), bias)
    return lambda inputs: torch.ops.quantized.linear_dynamic_fp16(inputs, packed).mul_(scale)


class CompactLinear(nn.Module):
    """Stands for a linear layer, whose outputs are these columns of a product."""

    def __init__(self, product: Product, columns: slice) -> None:
        super().__init__()
        self._product, self._columns = product, columns

    def forward(self, inputs: Tensor) -> Tensor:
        return self._product(inputs)[..., self._columns]


class CompactEmbedding(nn.Module):
    """Holds the tokens' vectors in 16 bits, and widens only those that are looked up."""

    def __init__(self, weight: Tensor) -> None:
        super().__init__()
        self._weight = weight.detach().clone()  # a copy, so that the weights' file is let go

    def forward(self, tokens: Tensor) -> Tensor:
        return self._weight[tokens].float()


@torch.no_grad()
def replace_linears(
    module: nn.Module, make_product: Callable[[Tensor, Tensor | None], Product], watch: Watch
) -> None:
    groups: dict[tuple[str, str], list[str]] = {}
    sizes = {
        name: part.weight.numel()
        for name, part in module.named_modules()
        if isinstance(part, nn.Linear)
    }
    for name in sizes:
        parent, _, last = name.rpartition(".")
        groups.setdefault((parent, SAME_INPUT_AS.get(last, last)), []).append(name)
    keeping_last = lru_cache(maxsize=1)(call)  # so a group's product is worked out only once
    # Largest first, so that each fits into the memory that the earlier ones' copies left free.
    ordered = sorted(groups.values(), key=lambda names: -sum(sizes[name] for name in names))
    for done, names in enumerate(ordered):
        check_stop(watch)
        watch.on_progress("Preparing the model's weights", done / len(groups))
        linears: list[Any] = [module.get_submodule(name) for name in names]
        weight, bias = linears[0].weight, linears[0].bias
        if len(linears) > 1:
            weight = torch.cat([each.weight for each in linears])
            bias = None if bias is None else torch.cat([each.bias for each in linears])
        product, end = partial(keeping_last, make_product(weight, bias)), 0
        for name, linear in zip(names, linears, strict=True):
            start, end = end, end + linear.out_features
            module.set_submodule(name, CompactLinear(product, slice(start, end)))


def has_bfloat16() -> bool:
    return bool(torch.backends.mkldnn.is_available() and torch.cpu._is_avx512_bf16_supported())


def is_available() -> bool:
    """True on x86 processors with AVX2, under a torch that still has the kernel."""
    return (
        torch.backends.quantized.engine in ("x86", "fbgemm")
        and torch.backends.cpu.get_cpu_capability().startswith("AVX")
        and hasattr(torch.ops.quantized, "linear_dynamic_fp16")
    )
