"""What the rest of the program knows of a language model."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from threading import Event
from typing import Literal, Protocol

Ending = Literal["done", "cut_off", "too_long", "error", "stopped"]


@dataclass(frozen=True)
class Prompt:
    """One user message, in the order sent, and how the reply should start and end."""

    description: str  # shared by many prompts, so a model may keep its reading of it
    facts: str
    question: str
    stem: str = ""  # the reply's first words, written for the model
    max_tokens: int = 64
    stop: tuple[str, ...] = ()  # any of these ends a reply that continues the stem
    options: tuple[str, ...] = ()  # words or digits whose odds of coming first are wanted

    @property
    def text(self) -> str:
        return "\n\n".join(part for part in (self.description, self.facts, self.question) if part)


@dataclass(frozen=True)
class Completion:
    """A model's reply, or why there is none."""

    text: str  # what the model wrote after the stem, without the stop string
    ending: Ending
    stem: str = ""  # the prompt's stem, or empty where the model could not be given one
    note: str = ""  # the cause and what to do, for `error` and `too_long`; else a warning or empty
    prompt_tokens: int | None = None
    cached_tokens: int | None = None
    reply_tokens: int | None = None
    seconds: float = 0.0
    odds: tuple[float, ...] = ()  # of each of the options; empty where the model gives none


@dataclass(frozen=True)
class PromptSize:
    tokens: int
    context: int | None  # None where the model does not say
    estimated: bool  # True where the model's own tokenizer was not to hand


@dataclass(frozen=True)
class ModelInfo:
    """What is recorded with every answer."""

    name: str
    engine: str  # such as "transformers on cpu" or "vLLM"
    precision: str | None = None  # None where a server does not say

    def __str__(self) -> str:
        return f"{self.name} ({', '.join(filter(None, (self.engine, self.precision)))})"


def short_name(name: str) -> str:
    """A model's name without its publisher or its folders."""
    return name.rstrip("/").rpartition("/")[2]


@dataclass(frozen=True)
class Watch:
    """Lets a caller follow the work and end it early."""

    # The index of a prompt, and its reply so far, stem included.
    on_text: Callable[[int, str], None] = lambda index, text: None
    # What is being done before any text comes, and the share of it done where that is known.
    on_progress: Callable[[str, float | None], None] = lambda activity, share: None
    stop: Event = field(default_factory=Event)
    # The index of a prompt and its final completion, from a model that has some before the rest.
    on_done: Callable[[int, Completion], None] = lambda index, completion: None


class Model(Protocol):
    """Making one is free: nothing is loaded or contacted until it is used. Threads may share it."""

    @property
    def info(self) -> ModelInfo:
        """What is known so far; complete once the model has answered."""

    def measure(self, prompt: Prompt) -> PromptSize:
        """Count a prompt's tokens, quickly. Never downloads, loads weights or raises."""

    def complete(self, prompts: Sequence[Prompt], watch: Watch | None = None) -> list[Completion]:
        """Answer each prompt greedily. A failure is a completion's ending, never an exception."""
