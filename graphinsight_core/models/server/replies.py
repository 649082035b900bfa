"""Gathering a streamed reply, and judging whether it is an answer to the whole prompt."""

import math
import re
from dataclasses import dataclass

from graphinsight_core.models.protocol import (
    Completion,
    PromptText,
    option_probabilities,
    rough_tokens,
)
from graphinsight_core.models.server import faults
from graphinsight_core.models.server.address import Address
from graphinsight_core.models.server.catalogue import OTHER, Served
from graphinsight_core.models.server.loose_json import pick
from graphinsight_core.reasoning import split_reasoning

_SMALLEST_CONTEXT = 2048  # the least that a server which cuts prompts is likely to be set to
_FEWEST_KEPT = 128  # no server cuts a prompt this short, so a smaller count is no evidence
_COUNT_SLACK = 0.8  # some gateways only estimate the tokens that they report
# Tokenizers split text into words, numbers and closing punctuation before they merge anything.
_UNMERGEABLE = re.compile(r"[^\W\d]+|\d+|[^\w\s](?!\S)")
_OLLAMA_ADVICE = "Set OLLAMA_CONTEXT_LENGTH on the server to more than the longest prompt."


@dataclass(frozen=True)
class Reply:
    text: str = ""
    reasoning: str = ""
    model: str = ""  # the name that it gives
    finish: str | None = None
    usage: object = None
    is_well_formed: bool = False
    has_content: bool = False  # if only an empty string
    first_tokens: tuple[tuple[str, float], ...] = ()  # the likeliest, with their probabilities

    def extended(self, chunk: object) -> "Reply":
        choice = pick(dict, chunk, "choices", 0)
        delta = pick(dict, choice, "delta") or {}
        content = delta.get("content")
        text = _text_of(content)
        thought = pick(str, delta, "reasoning") or pick(str, delta, "reasoning_content")
        if isinstance(content, list):
            thought = "".join(_text_of(pick(object, part, "thinking")) or "" for part in content)
        return Reply(
            self.text + (text or ""),
            self.reasoning + (thought or ""),
            pick(str, chunk, "model") or self.model,
            pick(str, choice, "finish_reason") or self.finish,
            pick(dict, chunk, "usage") or self.usage,
            self.is_well_formed or (choice is not None and (content is None or text is not None)),
            self.has_content or text is not None,
            self.first_tokens or _likeliest(choice),
        )

    @property
    def prompt_tokens(self) -> int | None:
        return pick(int, self.usage, "prompt_tokens") or None  # zero stands for "not counted"

    @property
    def reply_tokens(self) -> int | None:
        return pick(int, self.usage, "completion_tokens")

    @property
    def shows_reasoning(self) -> bool:
        """Some servers hide the reasoning, which then only uses up the tokens."""
        counted = pick(int, self.usage, "completion_tokens_details", "reasoning_tokens")
        used_up = self.finish == "length" and not self.text
        return bool(self.reasoning.strip() or counted or used_up or split_reasoning(self.text)[0])


def _text_of(content: object) -> str | None:
    """Content is text, or a list of parts of which some hold text."""
    if isinstance(content, list) and all(isinstance(part, dict) for part in content):
        return "".join(pick(str, part, "text") or "" for part in content)
    return pick(str, content)


def _likeliest(choice: object) -> tuple[tuple[str, float], ...]:
    """For the first token that is no space: some templates drop the prefill's last space."""
    tokens = pick(list, choice, "logprobs", "content") or ()
    first = next((each for each in tokens if not (pick(str, each, "token") or "").isspace()), None)
    listed = pick(list, first, "top_logprobs") or ()
    found = ((pick(str, each, "token"), pick(float, each, "logprob")) for each in listed)
    return tuple(
        (token, math.exp(min(log, 0))) for token, log in found if token and log is not None
    )


def judge(reply: Reply, prompt: PromptText, served: Served) -> Completion:
    """Raises ServerError unless the model read all of the prompt and was free to answer it."""
    _require_room(reply, prompt, served)
    warnings = [_dropped_settings(served)]
    if served.engine != "vLLM":  # which refuses a long prompt, and never cuts it
        warnings.append(_require_whole_prompt(reply, prompt, served))
    thought, text = split_reasoning(reply.text)
    return Completion(
        text,
        "cut_off" if reply.finish in ("length", "repetition") else "done",
        prefill=prompt.prefill,
        note=" ".join(filter(None, warnings)),
        prompt_tokens=reply.prompt_tokens,
        cached_tokens=pick(int, reply.usage, "prompt_tokens_details", "cached_tokens"),
        reply_tokens=reply.reply_tokens,
        probabilities=option_probabilities(prompt.options, reply.first_tokens),
        reasoning=(reply.reasoning + thought).strip(),
    )


def standing_warning(served: Served) -> str:
    """What to know about this server before trusting its results."""
    if served.engine == "vLLM":
        return ""
    limits = "Token counts are rough, and replies cannot be started for the model."
    if served.engine == "Ollama":
        risk = "Ollama cuts long prompts silently, which would fake a positional effect."
        return f"{risk} {_OLLAMA_ADVICE} {limits}"
    return f"This is not vLLM: make sure that it refuses long prompts and never cuts them. {limits}"


def may_be_cut_unseen(completion: Completion, prompt: PromptText, served: Served) -> bool:
    """Ollama drops a long chat's oldest messages, and may keep half its context of a long one.

    A short prompt looks the same, until it is sent again with more words: its count then grows.
    """
    if served.engine != "Ollama" or not (completion.prompt_tokens and served.context):
        return False
    could_overflow = len(prompt.text.encode(errors="replace")) >= served.context  # a token a byte
    is_about_half = 0.4 <= completion.prompt_tokens / served.context <= 0.6
    return could_overflow and (is_about_half or len(prompt.chat) > 1)


def require_finished(reply: Reply, served: Served, address: Address) -> None:
    if not reply.is_well_formed:
        raise faults.malformed(address)
    if reply.finish is None:
        raise faults.broken_off(address, "the stream ended early")
    if reply.finish in ("abort", "error"):
        raise faults.broken_off(address, "the server aborted it")
    if reply.finish == "content_filter":
        note = "The server's content filter withheld the reply. Check the nodes' names."
        raise faults.ServerError(note, "prompt")
    # A model that chooses to say nothing still writes a token: its end mark, or a stop string.
    wrote_a_token = reply.reply_tokens and (reply.has_content or served.engine != OTHER)
    if not (reply.text or reply.reasoning or wrote_a_token):
        note = (
            f"{address.root} generated nothing. Some servers do that when the prompt is longer "
            "than their context: look at its log, and give it a longer one."
        )
        raise faults.ServerError(note, "prompt", "once")


def _dropped_settings(served: Served) -> str:
    dropped = sorted(served.refused - {"max_tokens"})  # which is only sent under another name
    note = f"Sent without {', '.join(dropped)}, which this server does not take." if dropped else ""
    if "temperature" in dropped:
        note += " The model cannot be made greedy, so its answers may vary."
    return note


def _require_room(reply: Reply, prompt: PromptText, served: Served) -> None:
    """A server lowers max_tokens to what is left of its context, and most do not say so."""
    read, written = reply.prompt_tokens or 0, reply.reply_tokens or 0
    is_short = reply.finish == "length" and 0 < written < prompt.max_tokens
    if reply.finish == "model_length" or (is_short and served.engine != OTHER):
        raise faults.too_long(
            f"After the prompt's {read:,} tokens, the server left only {written:,} for the reply."
        )


def _require_whole_prompt(reply: Reply, prompt: PromptText, served: Served) -> str:
    """A server that cuts a prompt reports the tokens that it kept, which gives it away.

    Returns a warning where a cut could have passed unseen.
    """
    read, fewest = reply.prompt_tokens or 0, len(_UNMERGEABLE.findall(prompt.text))
    # Of a chat, whole messages may be dropped, and then any few tokens can be left.
    is_evidence = read >= _FEWEST_KEPT or (read > 0 and len(prompt.chat) > 1)
    if is_evidence and read < _COUNT_SLACK * fewest:
        raise faults.too_long(
            f"The server cut the prompt: it read {read:,} of at least {fewest:,} tokens."
        )
    if read and served.context and read + (reply.reply_tokens or 0) >= served.context:
        raise faults.too_long(
            f"The prompt ({read:,} tokens or more) and the reply filled the context of "
            f"{served.context:,}, so one of them was cut."
        )
    tokens, is_ollama = rough_tokens(prompt.text), served.engine == "Ollama"
    if tokens < (served.context or _SMALLEST_CONTEXT) or (read >= fewest and not is_ollama):
        return ""
    advice = _OLLAMA_ADVICE if is_ollama else "Check the server's context length."
    return f"The server may have cut this prompt of roughly {tokens:,} tokens silently. {advice}"
