"""The embedded model as the rest of the program sees it."""

import os
import re
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from copy import copy
from dataclasses import replace
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from threading import Lock
from time import perf_counter
from typing import TYPE_CHECKING, TypeVar

from graphinsight_core.errors import InputError
from graphinsight_core.models.embedded import heads
from graphinsight_core.models.embedded.chat import ChatFormat, read_chat_format
from graphinsight_core.models.embedded.folder import find_folder, is_complete, own_folder
from graphinsight_core.models.embedded.interruptions import (
    StoppedError,
    Turns,
    UnusableModelError,
    check_stop,
    first_line,
)
from graphinsight_core.models.embedded.reply import Reply
from graphinsight_core.models.protocol import (
    Completion,
    Ending,
    Model,
    ModelInfo,
    PromptSize,
    PromptText,
    Watch,
    rough_tokens,
)

if TYPE_CHECKING:
    from graphinsight_core.models.embedded.engine import Engine

T = TypeVar("T")
DEFAULT_MODEL = "HuggingFaceTB/SmolLM2-360M-Instruct"
SUGGESTED_MODELS = {
    DEFAULT_MODEL: "Quick on a laptop; a 0.7 GB download",
    "HuggingFaceTB/SmolLM2-1.7B-Instruct": "A much better reader, but slower; a 3.4 GB download",
    "HuggingFaceTB/SmolLM3-3B": "The best reader; a 6.2 GB download, and 9 GB of memory",
}
# These let a prompt be measured against them before they are downloaded.
SUGGESTED_CONTEXTS = dict(zip(SUGGESTED_MODELS, (8192, 8192, 65_536), strict=True))

REPLIES_PER_TURN = 48
PRECISIONS = ("float32", "bfloat16")
_DEVICE = re.compile(r"|cpu|mps|(cuda|xpu)(:\d{1,2})?")
OUT_OF_MEMORY = re.compile("out of memory|not enough memory|can(?:'t|not) allocate memory", re.I)


class EmbeddedModel(Model):
    """A chat model from the Hugging Face Hub, or from a folder, run by transformers."""

    abilities = frozenset({"prepare", "attention"})

    def __init__(self, name: str = DEFAULT_MODEL, device: str = "") -> None:
        if not _DEVICE.fullmatch(device):
            raise InputError(f"No device is called {device[:40]!r}: cpu, cuda, cuda:1, mps or xpu.")
        self._name, self._device = name, device
        # If it is empty, the hardware decides when the model is loaded.
        self._precision = os.environ.get("GRAPHINSIGHT_PRECISION", "").strip()
        if self._precision not in ("", *PRECISIONS):
            raise InputError(f"GRAPHINSIGHT_PRECISION is {' or '.join(PRECISIONS)}, or is not set.")
        self.fallback = ""  # why it runs on the processor after all, if it does
        self._turns = Turns()
        self._reading_chat = Lock()
        self._chat: ChatFormat | None = None
        # At most one, by its device and precision. The copies of `in_precision` share it.
        self._engines: dict[tuple[str, str], Engine] = {}
        self._heads: list[heads.Head] = []

    @property
    def _engine(self) -> "Engine | None":
        return self._engines.get((self._device, self._precision))

    @property
    def info(self) -> ModelInfo:
        engine = self._engine
        device = "" if engine is None else f" on {engine.device}"
        return ModelInfo(self._name, f"transformers{device}", self._precision or None)

    def in_precision(self, precision: str | None) -> Model:
        if precision not in PRECISIONS or precision == self._precision:
            return self
        fixed = copy(self)
        fixed._precision = precision
        return fixed

    def measure(self, prompt: PromptText) -> PromptSize:
        # Whatever is wrong with the model's files, `complete` is the one to report it.
        with suppress(Exception):
            with self._reading_chat:  # visitors who come together wait for one tokenizer
                if self._chat is None and (folder := find_folder(self._name)) is not None:
                    self._chat = read_chat_format(folder)
            if self._chat is not None:
                return self._chat.measure(prompt)
        tokens = rough_tokens(prompt.text + prompt.prefill)
        context = SUGGESTED_CONTEXTS.get(self._name)
        return PromptSize(tokens, context, estimated=True)

    def complete(
        self, prompts: Sequence[PromptText], watch: Watch | None = None
    ) -> list[Completion]:
        watch = watch or Watch()
        completions: dict[int, Completion] = {}
        for batch in _batches(prompts):
            completions |= self._complete_batch({index: prompts[index] for index in batch}, watch)
            last = completions[batch[-1]]
            if last.ending == "error" and self._engine is None:  # it would only fail to load again
                break
        return [
            completions.get(index) or replace(last, prefill=prompt.prefill)
            for index, prompt in enumerate(prompts)
        ]

    def prepare(self, prompts: Sequence[PromptText], watch: Watch) -> None:
        """Load the model if it is on disk, and read these descriptions until a question comes.

        Whatever goes wrong is left for `complete` to report.
        """
        with suppress(Exception):
            folder = find_folder(self._name)
            if folder is None or not is_complete(folder):
                return
            with self._turns.take(watch):
                # It is not stopped, since a question would have to wait for it anyway.
                chat, engine = self._on_any_device(lambda: self._load(Watch()))
            for prompt in prompts:
                if _too_long(prompt, chat.measure(prompt)) is None:
                    with self._turns.take(watch, gives_way=True):
                        engine.read_ahead(chat.encode(prompt), watch)

    def find_heads(self, watch: Watch) -> list[heads.Head]:
        """Calibrate anew. It takes about as long as one description and 20 answers."""
        chat, engine = self._load(watch)
        every = engine.every_head()
        candidates = [head for head in every if head[0] <= heads.DEPTH * every[-1][0]]
        cases, measured = list(heads.calibration_cases()), []
        for done, (prompt, evidence) in enumerate(cases):
            watch.on_progress("Finding the model's retrieval heads, once", done / len(cases))
            attention, _ = _attention(chat, engine, prompt, candidates, Watch(stop=watch.stop))
            measured.append((attention, evidence))
        return heads.fit_heads(candidates, measured)

    def _point(self, prompt: PromptText, watch: Watch) -> Completion:
        """Say how strongly the retrieval heads point at each of the prompt's spans."""
        chat, engine = self._load(watch)
        self._heads = self._heads or heads.stored_heads(self._name)
        if not (self._heads and {head[:2] for head in self._heads} <= {*engine.every_head()}):
            self._heads = self.find_heads(watch)
            heads.store_heads(self._name, self._heads)
        started, which = perf_counter(), [head[:2] for head in self._heads]
        attention, cached = _attention(chat, engine, prompt, which, watch)
        shares = heads.log_shares(attention @ [head.weight for head in self._heads])
        return Completion(
            "",
            "done",
            prompt_tokens=chat.measure(prompt).tokens,
            cached_tokens=cached,
            reply_tokens=0,
            seconds=perf_counter() - started,
            attention=tuple(shares.round(3).tolist()),
        )

    def _complete_batch(
        self, prompts: dict[int, PromptText], watch: Watch
    ) -> dict[int, Completion]:
        settled: dict[int, Completion] = {}  # those for which nothing is written
        replies: dict[int, Reply] = {}
        ending: Ending = "stopped"
        note = ""

        def answer() -> None:
            chat, engine = self._load(watch)
            for index, prompt in prompts.items():
                check_stop(watch)
                try:
                    if (refusal := _too_long(prompt, chat.measure(prompt))) is not None:
                        settled[index] = refusal
                    elif prompt.spans:
                        settled[index] = self._point(prompt, watch)
                    else:
                        replies[index] = Reply(prompt, chat, partial(watch.on_text, index))
                except UnusableModelError as error:  # its messages or its form; the others go on
                    settled[index] = Completion("", "error", prompt.prefill, str(error))
            engine.answer(list(replies.values()), watch)

        try:
            with self._turns.take(watch):
                self._on_any_device(answer)
        except StoppedError:
            pass
        except Exception as error:
            ending, note = "error", _explain(self._name, error)
        unanswered = {i: Completion("", ending, each.prefill, note) for i, each in prompts.items()}
        answered = {index: reply.completion(ending, note) for index, reply in replies.items()}
        completions = (unanswered | settled | answered).items()
        return {i: replace(made, note=made.note or self.fallback) for i, made in completions}

    def _on_any_device(self, work: Callable[[], T]) -> T:
        """Call it while holding the turn. If it fails on a GPU, the processor takes over."""
        try:
            return work()
        except (RuntimeError, AssertionError) as error:  # as torch reports a device's faults
            if self._device in ("", "cpu"):
                raise
            cause = first_line(error)
        self.fallback = f"The GPU ({self._device}) failed, so the processor answers: {cause}."
        self._device = "cpu"
        return work()

    def _load(self, watch: Watch) -> tuple[ChatFormat, "Engine"]:
        if self._engine is None or self._chat is None:
            if lack := what_is_missing():
                raise UnusableModelError(lack)
            folder = self._fetch(watch)
            watch.on_progress(f"Loading {self._name}", None)
            self._chat = _inspect(folder)
            check_stop(watch)
            from graphinsight_core.models.embedded.engine import Engine
            from graphinsight_core.models.embedded.network import best_device, best_precision

            self._device = self._device or best_device()
            self._precision = self._precision or best_precision(folder, self._device)
            if (how := (self._device, self._precision)) not in self._engines:
                self._engines.clear()
                self._engines[how] = Engine(folder, watch, *how)
        return self._chat, self._engines[self._device, self._precision]

    def _fetch(self, watch: Watch) -> Path:
        folder = find_folder(self._name)
        if folder is not None and is_complete(folder):
            return folder
        if own_folder(self._name) is not None:
            raise UnusableModelError(
                f"The folder {self._name} does not hold a whole model. It needs config.json, a "
                "tokenizer and weights in the safetensors format, the only kind that is loaded."
            )
        from graphinsight_core.models.embedded.download import download

        return download(self._name, _inspect, watch)


def what_is_missing() -> str:
    """Why no embedded model can run here; empty if one can. It imports nothing."""
    for package in ("torch", "transformers"):
        if not (sys.modules.get(package) or find_spec(package)):
            return (
                f"The embedded model needs {package}, which is not installed. Try `pip install "
                f"{package}`, or choose a server. The lesson and the recordings work without it."
            )
    return ""


def _inspect(folder: Path) -> ChatFormat:
    """Check all of a model but its weights."""
    from graphinsight_core.models.embedded.network import convert_tokenizer, read_config

    read_config(folder)
    is_older = not (folder / "tokenizer.json").is_file()
    return read_chat_format(folder, convert_tokenizer(folder) if is_older else None)


def _attention(
    chat: ChatFormat,
    engine: "Engine",
    prompt: PromptText,
    which: Sequence[tuple[int, int]],
    watch: Watch,
) -> tuple[heads.Array, int]:
    """How strongly each of these heads points at each span, and how many tokens were cached."""
    start = len(prompt.text) - len(prompt.question)
    *sentences, question = chat.tokens_of(prompt, [*prompt.spans, (start, start)])
    tokens = chat.encode(prompt)
    rows = min(heads.QUESTION_TOKENS, len(tokens) - question.start)
    by_token, cached = engine.attention(tokens, which, rows, watch)
    return heads.pointing(by_token, sentences), cached


def _batches(prompts: Sequence[PromptText]) -> Iterator[list[int]]:
    """Indices of prompts with one description, so that it is read once however they are mixed."""
    groups: dict[str, list[int]] = {}
    for index, prompt in enumerate(prompts):
        groups.setdefault(prompt.description, []).append(index)
    for group in groups.values():
        group.sort(key=lambda index: prompts[index].facts)  # so that a piece is read once, too
        for start in range(0, len(group), REPLIES_PER_TURN):
            yield group[start : start + REPLIES_PER_TURN]


def _too_long(prompt: PromptText, size: PromptSize) -> Completion | None:
    if size.context is None or size.tokens < size.context:
        return None
    note = (
        f"The prompt has {'about ' if size.estimated else ''}{size.tokens:,} tokens, and the "
        f"model's context holds {size.context:,} with the reply. Use a smaller part of the graph, "
        "or a model with a longer context."
    )
    return Completion("", "too_long", prompt.prefill, note, prompt_tokens=size.tokens)


def _explain(name: str, error: Exception) -> str:
    if isinstance(error, UnusableModelError):
        return str(error)
    # Torch reports a failed allocation as a RuntimeError, in words that differ by device.
    if isinstance(error, MemoryError) or OUT_OF_MEMORY.search(str(error)):
        return (
            f"There is not enough memory for {name}. Close other programs, or choose a smaller "
            "model or a smaller graph."
        )
    return f"{name} could not be run ({first_line(error)}). Try again, or choose another model."
