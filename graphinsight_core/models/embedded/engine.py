"""A loaded model, with its readings of the last few descriptions."""

from collections.abc import Sequence
from pathlib import Path

import torch
from transformers import AutoModelForCausalLM

from graphinsight_core.models.embedded.interruptions import check_stop
from graphinsight_core.models.embedded.plain import PlainReading
from graphinsight_core.models.embedded.reply import Reply
from graphinsight_core.models.protocol import Watch


class Engine:
    def __init__(self, folder: Path, precision: str) -> None:
        self.device = str(torch.accelerator.current_accelerator(check_available=True) or "cpu")
        self.precision = "float32"
        self._network = AutoModelForCausalLM.from_pretrained(
            folder,
            dtype=torch.float32,
            use_safetensors=True,
            trust_remote_code=False,
            local_files_only=True,
        ).to(self.device)
        self._readings: dict[tuple[int, ...], PlainReading] = {}

    @torch.inference_mode()
    def answer(self, replies: Sequence[Reply], watch: Watch) -> None:
        shared = replies[0].prompt_tokens.shared
        reading = self._readings.pop(shared, None) or PlainReading(self._network)
        while sum(each.nbytes for each in self._readings.values()) > 600e6:
            del self._readings[next(iter(self._readings))]
        self._readings[shared] = reading
        for reply in replies:
            reply.cached_tokens = len(shared)
        replies[0].cached_tokens = reading.length
        while reading.length < len(shared):
            check_stop(watch)
            watch.on_progress("Reading the description", reading.length / len(shared))
            reading.read(shared[reading.length : reading.length + 256])
        reading.answer(replies, watch)
