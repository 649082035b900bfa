"""Turns prompts into a model's tokens and back, without the slow import of transformers."""

import json
import re
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property, lru_cache, partial
from itertools import chain, takewhile
from pathlib import Path
from typing import Any, NoReturn

from jinja2 import TemplateError
from jinja2.sandbox import ImmutableSandboxedEnvironment
from tokenizers import Tokenizer

from graphinsight_core.models.embedded.folder import context_length, damaged, read_settings
from graphinsight_core.models.embedded.interruptions import UnusableModelError, first_line
from graphinsight_core.models.protocol import Message, PromptSize, PromptText

MESSAGE_MARK = "GRAPHINSIGHT-MESSAGE"
TEMPLATE_DATE = datetime(2026, 1, 1)  # some templates hold today's, which would change every prompt
SAMPLE_CHARACTERS = 200_000  # about a fifth of a second's counting


@dataclass(frozen=True)
class PromptTokens:
    shared: tuple[int, ...]  # to the end of the description
    own: tuple[int, ...]  # the rest, to the end of the prefill; never empty

    def __len__(self) -> int:
        return len(self.shared) + len(self.own)


@dataclass(frozen=True)
class ChatFormat:
    tokenizer: Tokenizer
    literal_tokenizer: Tokenizer  # spells out what looks like a special token
    special_tokens: tuple[str, ...]
    # Given the messages' roles, what the template puts before each of them and before the reply.
    frame: Callable[[tuple[str, ...]], list[str]]
    end_tokens: frozenset[int]
    context: int | None

    def encode(self, prompt: PromptText) -> PromptTokens:
        tokens = self._encode(prompt.chat, prompt.prefill)
        # The description's last token may fuse with what follows, so compare rather than count.
        start = () if prompt.messages else self._encode([Message("user", prompt.description)], None)
        shared = common_length(start, tokens[:-1])
        return PromptTokens(tokens[:shared], tokens[shared:])

    def measure(self, prompt: PromptText) -> PromptSize:
        """Exact, except that a prompt whose start already overflows is not counted to its end."""
        text = prompt.text
        if len(text) > SAMPLE_CHARACTERS and self.context is not None:
            sample = text[:SAMPLE_CHARACTERS]
            estimate = len(_ids(self.literal_tokenizer, sample)) * len(text) // len(sample)
            if estimate > 2 * self.context:
                return PromptSize(estimate, self.context, estimated=True)
        tokens = self._encode(prompt.chat, prompt.prefill)
        return PromptSize(len(tokens), self.context, estimated=False)

    def decode_after(self, before: tuple[int, ...], tokens: list[int]) -> str:
        """Some tokenizers drop a first token's space, so decode it behind what came before."""
        lead = list(before[-8:])
        return str(self.tokenizer.decode(lead + tokens)[len(self.tokenizer.decode(lead)) :])

    def tokens_of(self, prompt: PromptText, spans: Sequence[tuple[int, int]]) -> list[slice]:
        """The tokens of each span of a one-message prompt's text, with the mark that follows it."""
        starts, ends, shift = list[int](), list[int](), -len(self.frame(("user",))[0])
        for tokenizer, text in self._parts(prompt.chat, prompt.prefill):
            for start, end in tokenizer.encode(text, add_special_tokens=False).offsets:
                starts.append(shift + start)
                ends.append(shift + end)
            shift += len(text)
        return [slice(bisect_right(ends, a), bisect_left(starts, b + 1)) for a, b in spans]

    def _encode(self, chat: Sequence[Message], prefill: str | None) -> tuple[int, ...]:
        """With None for the prefill, it ends where the last message does."""
        return tuple(chain.from_iterable(_ids(*part) for part in self._parts(chat, prefill)))

    def _parts(self, chat: Sequence[Message], prefill: str | None) -> list[tuple[Tokenizer, str]]:
        """The whole text in order, each part with the tokenizer that it needs."""
        texts = [content for _, content in chat] + ([] if prefill is None else [prefill])
        framed = [*zip(self.frame(tuple(role for role, _ in chat)), texts, strict=False)]
        if not any(token in text for token in self.special_tokens for text in texts):
            return [(self.tokenizer, "".join(before + text for before, text in framed))]
        tokenizers = self.tokenizer, self.literal_tokenizer
        return [part for pair in framed for part in zip(tokenizers, pair, strict=True)]

    def matcher(self, form: str) -> Any:
        """Follows a reply, and tells which tokens keep it within a JSON Schema."""
        from llguidance import LLMatcher

        spacing: Any = {"whitespace_flexible": False, "item_separator": ", ", "key_separator": ": "}
        matcher = LLMatcher(
            self._for_forms, LLMatcher.grammar_from_json_schema(form, spacing), log_level=0
        )
        if matcher.is_error():
            raise UnusableModelError(f"The reply's form cannot be used: {matcher.get_error()}")
        return matcher

    @cached_property
    def _for_forms(self) -> Any:
        from llguidance import LLTokenizer

        return LLTokenizer(self.tokenizer.to_str(), eos_token=sorted(self.end_tokens))


def common_length(one: Sequence[int], other: Sequence[int]) -> int:
    """How many tokens two sequences have in common at their start."""
    pairs = zip(one, other, strict=False)
    return sum(1 for _ in takewhile(lambda pair: pair[0] == pair[1], pairs))


@lru_cache(maxsize=4)  # a prompt is measured and then encoded, and its description comes again
def _ids(tokenizer: Tokenizer, text: str) -> tuple[int, ...]:
    return tuple(tokenizer.encode(text, add_special_tokens=False).ids)


def read_chat_format(folder: Path, tokenizer_json: str | None = None) -> ChatFormat:
    frame = lru_cache(maxsize=64)(partial(_frame, folder))
    frame(("user",))  # so that a model with no usable template is refused at once
    tokenizer, literal = (_tokenizer(folder / "tokenizer.json", tokenizer_json) for _ in range(2))
    literal.encode_special_tokens = True
    added = tokenizer.get_added_tokens_decoder().values()
    return ChatFormat(
        tokenizer=tokenizer,
        literal_tokenizer=literal,
        special_tokens=tuple(token.content for token in added if token.special),
        frame=frame,
        end_tokens=_end_tokens(folder, tokenizer),
        context=context_length(folder),
    )


def _tokenizer(file: Path, converted: str | None) -> Tokenizer:
    text = converted or file.read_text(encoding="utf-8", errors="replace")
    try:
        tokenizer = Tokenizer.from_str(text)
    except Exception as error:  # the library raises nothing narrower
        raise damaged(file) from error
    # A tokenizer's file may ask for these, and a prompt must never be cut.
    tokenizer.no_truncation()
    tokenizer.no_padding()
    return tokenizer


def _frame(folder: Path, roles: tuple[str, ...]) -> list[str]:
    """Render the chat template in a sandbox. It never sees a prompt, so it cannot alter one."""
    environment = ImmutableSandboxedEnvironment(
        trim_blocks=True, lstrip_blocks=True, extensions=["jinja2.ext.loopcontrols"]
    )
    environment.filters["tojson"] = json.dumps
    # Transformers' own `generation` block only marks text for training.
    template = re.sub(r"({%-?\s*(?:end)?)generation(?=\s*-?%})", r"\1with", _template(folder))
    try:
        text = environment.from_string(template).render(
            messages=[{"role": role, "content": MESSAGE_MARK} for role in roles],
            add_generation_prompt=True,
            enable_thinking=False,
            tools=None,
            documents=None,
            raise_exception=_refuse,
            strftime_now=TEMPLATE_DATE.strftime,
            **_named_tokens(folder),
        )
        if len(frame := text.split(MESSAGE_MARK)) != len(roles) + 1:
            _refuse("it drops or repeats one")
    except (TemplateError, TypeError, ValueError) as error:
        what = "a plain message" if roles == ("user",) else f"messages from {', '.join(roles)}"
        raise UnusableModelError(
            f"This model's chat template cannot take {what} ({first_line(error)}). "
            "Choose another model."
        ) from error
    return frame


def _refuse(message: str) -> NoReturn:
    raise TemplateError(message)


def _template(folder: Path) -> str:
    if (file := folder / "chat_template.jinja").is_file():
        return file.read_text(encoding="utf-8")
    settings = read_settings(folder, "chat_template.json")
    template = (settings | read_settings(folder, "tokenizer_config.json")).get("chat_template")
    if isinstance(template, list):
        template = {each["name"]: each["template"] for each in template}.get("default")
    if not template:
        raise UnusableModelError(
            "This is not a chat model: it has no chat template. Choose one tuned for chat; their "
            "names often end in Instruct."
        )
    return str(template)


def _named_tokens(folder: Path) -> dict[str, str]:
    """Such as `bos_token` and `eos_token`."""
    settings = read_settings(folder, "special_tokens_map.json")
    settings |= read_settings(folder, "tokenizer_config.json")
    return {
        name: token["content"] if isinstance(token, dict) else token
        for name, token in settings.items()
        if name.endswith("_token") and isinstance(token, str | dict)
    }


def _end_tokens(folder: Path, tokenizer: Tokenizer) -> frozenset[int]:
    tokens = [tokenizer.token_to_id(_named_tokens(folder).get("eos_token", ""))]
    settings = read_settings(folder, "config.json") | read_settings(
        folder, "generation_config.json"
    )
    listed = settings.get("eos_token_id")
    tokens += listed if isinstance(listed, list) else [listed]
    return frozenset(token for token in tokens if token is not None)
