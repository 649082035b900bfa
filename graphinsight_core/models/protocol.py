"""What the rest of the program knows of a language model."""

import re
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, field, replace
from pathlib import PurePosixPath, PureWindowsPath
from threading import Event
from typing import Literal, NamedTuple, Protocol

_SNAPSHOT = re.compile(r"models--(.+?)--(.+?)[/\\]snapshots")
Ending = Literal["done", "cut_off", "too_long", "error", "stopped"]
Ability = Literal["prepare", "attention"]
_BYTES_PER_TOKEN = 2.4
LIKELIEST = 20  # first tokens; the most that vLLM gives by default


class Message(NamedTuple):
    role: str  # system, user or assistant
    content: str


@dataclass(frozen=True)
class PromptText:
    """What a model is sent, in the order sent, and how the reply should start and end."""

    description: str  # shared by many prompts, so a model may keep its reading of it
    facts: str
    question: str
    prefill: str = ""  # the reply's first words, written for the model
    max_tokens: int = 64
    stop: tuple[str, ...] = ()  # any of these ends a reply that continues the prefill
    options: tuple[str, ...] = ()  # words or digits whose probabilities of coming first are wanted
    messages: tuple[Message, ...] = ()  # a user's own chat, in the place of the three parts
    form: str = ""  # a JSON Schema that the reply is held to, by a model that can do so
    # With no tokens to write, a model with the ability `attention` says which of these its heads
    # point at. Each is where a sentence starts and ends in `text`, so it follows from the text.
    spans: tuple[tuple[int, int], ...] = field(default=(), compare=False)

    @property
    def text(self) -> str:
        if self.messages:
            return "\n\n".join(content for _, content in self.messages)
        return "\n\n".join(filter(None, (self.description, self.facts, self.question)))

    @property
    def chat(self) -> tuple[Message, ...]:
        """The messages to send, less the prefill."""
        return self.messages or (Message("user", self.text),)

    def as_dicts(self) -> list[dict[str, str]]:
        """The messages as chat APIs take them. A prefill is a last one, from the assistant."""
        prefill = [Message("assistant", self.prefill)] if self.prefill else []
        return [message._asdict() for message in (*self.chat, *prefill)]


@dataclass(frozen=True)
class Completion:
    """A model's reply, or why there is none."""

    text: str  # what the model wrote after the prefill, without the stop string
    ending: Ending
    # The prompt's prefill, or empty where the model could not be given one.
    prefill: str = field(default="", metadata={"alias": "stem"})
    note: str = ""  # the cause and what to do, for `error` and `too_long`; else a warning or empty
    prompt_tokens: int | None = None
    cached_tokens: int | None = None
    reply_tokens: int | None = None
    seconds: float = 0.0
    # Of each of the options; empty where the model gives none.
    probabilities: tuple[float, ...] = field(default=(), metadata={"alias": "odds"})
    reasoning: str = field(default="", metadata={"optional": True})  # shown apart, and never graded
    # For each of the prompt's spans, the logarithm of its share of the heads' attention.
    attention: tuple[float, ...] = field(default=(), metadata={"optional": True})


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
    # What a server's replies come from: an alias's target, or its weights. Only a reply can tell.
    resolved: str = field(default="", metadata={"optional": True})

    def __str__(self) -> str:
        alias = "" if self.resolved in ("", self.name) else f"answering as {self.resolved}"
        details = (alias, self.engine, self.precision)
        return f"{self.name} ({', '.join(filter(None, details))})"


NO_MODEL = ModelInfo("no model", "code")
FROM_A_LOG = "from your log"  # the engine of a model whose replies came with the samples


def rough_tokens(text: str) -> int:
    """A rough count, for where the model's own tokenizer is not to hand.

    Descriptions are dense with digits, which are a token each. Plain prose takes fewer.

    >>> rough_tokens("Node 12 is connected to node 34 with weight 5.")
    19
    """
    return round(len(text.encode(errors="replace")) / _BYTES_PER_TOKEN)


def short_name(name: str) -> str:
    """A model's name without its publisher or its folders."""
    return name.rstrip("/").rpartition("/")[2]


@dataclass(frozen=True)
class Watch:
    """Lets a caller follow the work and end it early."""

    # The index of a prompt, and its reply so far, prefill included.
    on_text: Callable[[int, str], None] = lambda index, text: None
    # What is being done before any text comes, and the share of it done where that is known.
    on_progress: Callable[[str, float | None], None] = lambda activity, share: None
    stop: Event = field(default_factory=Event)


@dataclass(frozen=True)
class Batching:
    """How a model likes to be given its work."""

    questions: int = 64  # how many to have under way at once
    by_description: bool = True  # whether those should all share one description


class PromptQueue(Protocol):
    """Prompts go in as they become ready, and each comes back once, with its number."""

    def put(self, number: int, prompt: PromptText) -> None:
        """Returns at once. `Watch.on_text` names the prompt by this number."""

    def next_replies(self) -> dict[int, Completion]:
        """Wait until at least one prompt has ended, and give all that have."""


class Model(Protocol):
    """Making one is free: nothing is loaded or contacted until it is used. Threads may share it.

    A class that inherits from this one needs only `info`, `measure` and `complete`.
    """

    abilities: frozenset[Ability] = frozenset()

    @property
    def info(self) -> ModelInfo:
        """What is known so far; complete once the model has answered."""

    @property
    def batching(self) -> Batching:
        return Batching()

    def identify(self) -> ModelInfo | None:
        """Find out which model this is, without asking it a question. None if that fails."""
        return self.info

    def measure(self, prompt: PromptText) -> PromptSize:
        """Count a prompt's tokens, quickly. Never downloads, loads weights or raises."""

    def complete(
        self, prompts: Sequence[PromptText], watch: Watch | None = None
    ) -> list[Completion]:
        """Answer each prompt greedily. A failure is a completion's ending, never an exception."""

    def open_queue(self, watch: Watch) -> AbstractContextManager[PromptQueue]:
        """Leaving the `with` block abandons the prompts that have not come back."""
        return nullcontext(_QueueOfBatches(self, watch))

    def prepare(self, prompts: Sequence[PromptText], watch: Watch) -> None:
        """With the ability `prepare`: read these descriptions before their questions come."""
        return

    def in_precision(self, precision: str | None) -> "Model":
        """This model, computing as it did for earlier answers, if it has the choice."""
        return self


class _QueueOfBatches:
    """Hands everything that is waiting to the model's `complete`, as one batch."""

    def __init__(self, model: Model, watch: Watch) -> None:
        self._model, self._watch = model, watch
        self._waiting: dict[int, PromptText] = {}

    def put(self, number: int, prompt: PromptText) -> None:
        self._waiting[number] = prompt

    def next_replies(self) -> dict[int, Completion]:
        numbers, prompts = list(self._waiting), list(self._waiting.values())
        self._waiting = {}
        watch = replace(
            self._watch, on_text=lambda index, text: self._watch.on_text(numbers[index], text)
        )
        return dict(zip(numbers, self._model.complete(prompts, watch), strict=True))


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
    return replace(
        model, name=without_folders(model.name), resolved=without_folders(model.resolved)
    )


def public_note(note: str, model: ModelInfo) -> str:
    return note and note.replace(model.name, without_folders(model.name))
