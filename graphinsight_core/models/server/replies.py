"""Gathering a streamed reply, and judging whether it is an answer to the whole prompt."""

import math
from dataclasses import dataclass

from graphinsight_core.models.protocol import Completion, PromptText, option_probabilities
from graphinsight_core.models.server import faults
from graphinsight_core.models.server.address import Address
from graphinsight_core.models.server.catalogue import Served
from graphinsight_core.models.server.loose_json import pick
from graphinsight_core.models.server.sizes import estimate_tokens, fewest_tokens
from graphinsight_core.reasoning import split_reasoning

_SMALLEST_CONTEXT = 2048  # the least that a server which cuts prompts is likely to be set to
_FEWEST_KEPT = 128  # no server cuts a prompt this short, so a smaller count is no evidence
_COUNT_SLACK = 0.8  # some gateways only estimate the tokens that they report
_OLLAMA_ADVICE = "Set OLLAMA_CONTEXT_LENGTH on the server to more than the longest prompt."


@dataclass(frozen=True)
class Reply:
    text: str = ""
    reasoning: str = ""
    finish: str | None = None
    usage: object = None
    chunks: int = 0
    first_tokens: tuple[tuple[str, float], ...] = ()  # the likeliest, with their probabilities

    def extended(self, chunk: object) -> "Reply":
        choice = pick(dict, chunk, "choices", 0)
        is_text = isinstance((pick(dict, choice, "delta") or {}).get("content"), str | None)
        thoughts = (pick(str, choice, "delta", key) for key in ("reasoning", "reasoning_content"))
        return Reply(
            self.text + (pick(str, choice, "delta", "content") or ""),
            self.reasoning + next(filter(None, thoughts), ""),
            pick(str, choice, "finish_reason") or self.finish,
            pick(dict, chunk, "usage") or self.usage,
            self.chunks + (choice is not None and is_text),
            self.first_tokens or _likeliest(choice),
        )

    @property
    def prompt_tokens(self) -> int | None:
        return pick(int, self.usage, "prompt_tokens") or None  # zero stands for "not counted"

    @property
    def shows_reasoning(self) -> bool:
        """Some servers hide the reasoning, which then only uses up the tokens."""
        counted = pick(int, self.usage, "completion_tokens_details", "reasoning_tokens")
        used_up = self.finish == "length" and not self.text
        return bool(self.reasoning.strip() or counted or used_up or split_reasoning(self.text)[0])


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
    thought, text = split_reasoning(reply.text)
    completion = Completion(
        text,
        "cut_off" if reply.finish in ("length", "repetition") else "done",
        prefill=prompt.prefill,
        note=_doubt(reply, prompt, served) or _sampling_warning(served),
        prompt_tokens=reply.prompt_tokens,
        cached_tokens=pick(int, reply.usage, "prompt_tokens_details", "cached_tokens"),
        reply_tokens=pick(int, reply.usage, "completion_tokens"),
        probabilities=option_probabilities(prompt.options, reply.first_tokens),
        reasoning=(reply.reasoning + thought).strip(),
    )
    if served.engine == "vLLM":
        _require_room(completion, reply, prompt, served)
    else:
        _require_whole_prompt(completion, prompt, served)
    return completion


def standing_warning(served: Served) -> str:
    """What to know about this server before trusting its results."""
    if served.engine == "vLLM":
        return ""
    limits = "Token counts are estimates, and replies cannot be started for the model."
    if served.engine == "Ollama":
        risk = "Ollama cuts long prompts silently, which would fake a positional effect."
        return f"{risk} {_OLLAMA_ADVICE} {limits}"
    return f"This is not vLLM: make sure that it refuses long prompts and never cuts them. {limits}"


def may_be_halved(completion: Completion, prompt: PromptText, served: Served) -> bool:
    """Ollama may keep half its context of a longer prompt, and a short prompt looks the same."""
    if served.engine != "Ollama" or not (completion.prompt_tokens and served.context):
        return False
    could_overflow = len(prompt.text.encode(errors="replace")) >= served.context  # a token a byte
    return could_overflow and 0.4 <= completion.prompt_tokens / served.context <= 0.6


def _sampling_warning(served: Served) -> str:
    refused = "temperature" in served.abilities.refused
    return "This model cannot be made greedy, so its answers may vary." if refused else ""


def require_finished(reply: Reply, address: Address) -> None:
    if not reply.chunks:
        raise faults.malformed(address)
    if reply.finish is None:
        raise faults.broken_off(address, "the stream ended early")
    if reply.finish in ("abort", "error"):
        raise faults.broken_off(address, "the server aborted it")
    if reply.finish == "content_filter":
        note = "The server's content filter withheld the reply. Check the nodes' names."
        raise faults.ServerError(note, "prompt")


def _require_room(completion: Completion, reply: Reply, prompt: PromptText, served: Served) -> None:
    """vLLM lowers max_tokens to what is left of the context, and does not say so."""
    read, written = completion.prompt_tokens or 0, completion.reply_tokens or 0
    shrunk = reply.finish == "length" and 0 < written < prompt.max_tokens
    if shrunk and read + written >= (served.context or 0):
        raise faults.too_long(
            f"The prompt's {read:,} tokens left only {written:,} of the model's context of "
            f"{read + written:,} for the reply."
        )


def _require_whole_prompt(completion: Completion, prompt: PromptText, served: Served) -> None:
    """A server that cuts a prompt reports the tokens that it kept, which gives it away."""
    read = completion.prompt_tokens
    if read is None:
        return
    if _FEWEST_KEPT <= read < _COUNT_SLACK * (fewest := fewest_tokens(prompt)):
        raise faults.too_long(
            f"The server cut the prompt: it read {read:,} of at least {fewest:,} tokens."
        )
    if served.context and read + (completion.reply_tokens or 0) >= served.context:
        raise faults.too_long(
            f"The prompt ({read:,} tokens or more) and the reply filled the context of "
            f"{served.context:,}, so one of them was cut."
        )


def _doubt(reply: Reply, prompt: PromptText, served: Served) -> str:
    """A warning where a cut could have passed unseen."""
    if served.engine == "vLLM":
        return ""
    if (tokens := estimate_tokens(prompt)) < (served.context or _SMALLEST_CONTEXT):
        return ""
    if served.engine != "Ollama" and (reply.prompt_tokens or 0) >= fewest_tokens(prompt):
        return ""
    advice = _OLLAMA_ADVICE if served.engine == "Ollama" else "Check the server's context length."
    return f"The server may have cut this prompt of about {tokens:,} tokens silently. {advice}"
