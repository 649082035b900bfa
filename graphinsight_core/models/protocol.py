"""What the rest of the program knows of a language model."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import PurePosixPath, PureWindowsPath
from threading import Event
from typing import Literal, Protocol

_SNAPSHOT = re.compile(r"models--(.+?)--(.+?)[/\\]snapshots")
Ending = Literal["done", "cut_off", "too_long", "error", "stopped"]
LIKELIEST = 20  # first tokens; the most that vLLM gives by default


@dataclass(frozen=True)
class PromptText:
    """One user message, in the order sent, and how the reply should start and end."""

    description: str  # shared by many prompts, so a model may keep its reading of it
    facts: str
    question: str
    stem: str = ""  # the reply's first words, written for the model
    max_tokens: int = 64
    stop: tuple[str, ...] = ()  # any of these ends a reply that continues the stem
    options: tuple[str, ...] = ()  # words or digits whose probabilities of coming first are wanted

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
    # Of each of the options; empty where the model gives none.
    probabilities: tuple[float, ...] = field(default=(), metadata={"alias": "odds"})
    reasoning: str = field(default="", metadata={"optional": True})  # shown apart, and never graded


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


NO_MODEL = ModelInfo("no model", "code")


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

    def measure(self, prompt: PromptText) -> PromptSize:
        """Count a prompt's tokens, quickly. Never downloads, loads weights or raises."""

    def complete(
        self, prompts: Sequence[PromptText], watch: Watch | None = None
    ) -> list[Completion]:
        """Answer each prompt greedily. A failure is a completion's ending, never an exception."""


def option_probabilities(
    options: Sequence[str], likeliest: Sequence[tuple[str, float]]
) -> tuple[float, ...]:
    """From the likeliest first tokens, whatever their case or spaces. Empty if none is an option.

    >>> option_probabilities(["Yes", "No"], [(" Yes", 0.5), ("yes", 0.25), (" The", 0.1)])
    (0.75, 0.0)
    """
    probabilities = tuple(
        round(sum((p for token, p in likeliest if token.strip().lower() == option.lower()), 0.0), 6)
        for option in options
    )
    return probabilities if any(probabilities) else ()


def option_share(
    options: Sequence[str], probabilities: Sequence[float], option: str
) -> float | None:
    """One option's share of the probability that went to any of them.

    >>> option_share(["1", "2"], (0.125, 0.375), "2"), option_share(["1", "2"], (), "2")
    (0.75, None)
    """
    if not any(probabilities):
        return None
    return dict(zip(options, probabilities, strict=False)).get(option, 0.0) / sum(probabilities)


def without_folders(name: str) -> str:
    """A name that is a path on someone's computer loses all but its last part.

    >>> without_folders("/home/ann/models/tiny/"), without_folders("HuggingFaceTB/SmolLM2")
    ('tiny', 'HuggingFaceTB/SmolLM2')
    """
    path = PureWindowsPath(name)  # it reads both kinds of slash
    if not (path.is_absolute() or PurePosixPath(name).is_absolute() or name.startswith("~")):
        return name
    cached = _SNAPSHOT.search(name)
    return "/".join(cached.groups()) if cached else path.name


def public_model(model: ModelInfo) -> ModelInfo:
    return replace(model, name=without_folders(model.name))


def public_note(note: str, model: ModelInfo) -> str:
    return note and note.replace(model.name, without_folders(model.name))
