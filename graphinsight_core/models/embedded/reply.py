"""A reply as it grows, token by token, and the rules for where it ends."""

from collections.abc import Callable
from time import perf_counter
from typing import TYPE_CHECKING

import numpy as np

from graphinsight_core.models.embedded.chat import ChatFormat
from graphinsight_core.models.protocol import (
    LIKELIEST,
    Completion,
    Ending,
    PromptText,
    option_probabilities,
)

if TYPE_CHECKING:
    from torch import Tensor

UNFINISHED_CHARACTER = "\N{REPLACEMENT CHARACTER}"


class Reply:
    def __init__(
        self, prompt: PromptText, chat: ChatFormat, on_text: Callable[[str], None]
    ) -> None:
        self.prompt_tokens = chat.encode(prompt)
        self.tokens: list[int] = []
        self.cached_tokens = 0
        self.limit = prompt.max_tokens
        if chat.context is not None:
            self.limit = min(self.limit, chat.context - len(self.prompt_tokens))
        self.ending: Ending | None = None if self.limit > 0 else "cut_off"
        self._prompt = prompt
        self._chat = chat
        self._on_text = on_text
        self._matcher = chat.matcher(prompt.form) if prompt.form else None
        self._text = ""
        self._probabilities: tuple[float, ...] = ()
        self._started = self._updated = perf_counter()

    def choose(self, logits: "Tensor") -> int:
        """The likeliest next token, of those that the reply's form allows."""
        if self._prompt.options and not self.tokens:
            shares, tokens = logits.softmax(-1).topk(min(LIKELIEST, len(logits)))
            texts = (self._chat.decode_after(self.prompt_tokens.own, [t]) for t in tokens.tolist())
            likeliest = list(zip(texts, shares.tolist(), strict=True))
            self._probabilities = option_probabilities(self._prompt.options, likeliest)
        if self._matcher is None:
            return int(logits.argmax())
        # One byte a token, which is 0 where it is barred. A model may score some unused ones too.
        allowed = logits.new_tensor(
            np.frombuffer(self._matcher.compute_logit_bias(), np.uint8).copy()
        )
        size = min(len(allowed), len(logits))
        return int(logits[:size].masked_fill(allowed[:size] == 0, -np.inf).argmax())

    def add(self, token: int) -> None:
        self.tokens.append(token)
        self._updated = perf_counter()
        if self._matcher is not None:
            self._matcher.consume_token(token)
        if token in self._chat.end_tokens:
            self.ending = "done"
        else:
            self._text = self._chat.decode_after(self.prompt_tokens.own, self.tokens)
            if (end := _first_stop(self._text, self._prompt.stop)) is not None:
                self._text, self.ending = self._text[:end], "done"
            elif self._matcher is not None and self._matcher.is_stopped():
                self.ending = "done"
            elif len(self.tokens) >= self.limit:
                self.ending = "cut_off"
        shown = self._text if self.ending else _settled(self._text, self._prompt.stop)
        self._on_text(self._prompt.prefill + shown)

    def completion(self, otherwise: Ending, note: str) -> Completion:
        """`otherwise` and `note` apply if the reply did not reach its own end."""
        if self.ending is not None:
            filled = self.ending == "cut_off" and self.limit < self._prompt.max_tokens
            note = "The reply filled what was left of the model's context." if filled else ""
        return Completion(
            text=self._text,
            ending=self.ending or otherwise,
            prefill=self._prompt.prefill,
            note=note,
            prompt_tokens=len(self.prompt_tokens),
            cached_tokens=self.cached_tokens,
            reply_tokens=len(self.tokens),
            seconds=self._updated - self._started,
            probabilities=self._probabilities,
        )


def _first_stop(text: str, stops: tuple[str, ...]) -> int | None:
    return min((text.index(stop) for stop in stops if stop and stop in text), default=None)


def _settled(text: str, stops: tuple[str, ...]) -> str:
    """Hold back what the next token may turn into a stop string or a whole character."""
    text = text.rstrip(UNFINISHED_CHARACTER)
    begun = (size for stop in stops for size in range(len(stop)) if text.endswith(stop[:size]))
    return text[: len(text) - max(begun, default=0)]
