"""A plain Python function in a model's place."""

import inspect
from collections.abc import Callable, Sequence
from contextlib import suppress
from time import perf_counter
from typing import Any

from graphinsight_core.models.protocol import (
    Batching,
    Completion,
    Model,
    ModelInfo,
    PromptSize,
    PromptText,
    Watch,
    rough_tokens,
)


class FunctionModel(Model):
    """The function gets a prompt's messages, and returns the reply as text.

    If its parameter is named `prompt` or `text`, it gets the prompt as one string instead.
    """

    def __init__(self, function: Callable[[Any], str]) -> None:
        self._function, self._takes_text = function, False
        with suppress(ValueError):  # some built-in functions have no signature
            first = next(iter(inspect.signature(function).parameters), "")
            self._takes_text = first in ("prompt", "text")

    @property
    def info(self) -> ModelInfo:
        name = getattr(self._function, "__name__", type(self._function).__name__)
        return ModelInfo(name, "a Python function")

    @property
    def batching(self) -> Batching:
        """One question at a time, so that each answer is stored before the next call."""
        return Batching(1)

    def measure(self, prompt: PromptText) -> PromptSize:
        return PromptSize(rough_tokens(prompt.text), None, estimated=True)

    def complete(
        self, prompts: Sequence[PromptText], watch: Watch | None = None
    ) -> list[Completion]:
        stop = (watch or Watch()).stop
        return [Completion("", "stopped") if stop.is_set() else self._ask(each) for each in prompts]

    def _ask(self, prompt: PromptText) -> Completion:
        """The reply is read whole, since a function need not continue the prefill."""
        started = perf_counter()
        try:
            reply = self._function(prompt.text if self._takes_text else prompt.as_dicts())
        except Exception as error:  # the user's own code may raise anything
            return Completion("", "error", note=f"The function {self.info.name} raised {error!r}.")
        if not isinstance(reply, str):
            note = f"The function {self.info.name} should return text, not {type(reply).__name__}."
            return Completion("", "error", note=note)
        return Completion(reply, "done", seconds=perf_counter() - started)
