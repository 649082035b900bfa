"""How many tokens a prompt has: bounds that hold for any tokenizer, and vLLM's exact count."""

import asyncio
import re
import sys
from collections import defaultdict
from dataclasses import replace
from functools import lru_cache

from graphinsight_core.models.protocol import PromptSize, PromptText
from graphinsight_core.models.server import faults
from graphinsight_core.models.server.bodies import conversation
from graphinsight_core.models.server.catalogue import Served
from graphinsight_core.models.server.connection import Connection
from graphinsight_core.models.server.loose_json import pick

_TEMPLATE_TOKENS = 1024  # some chat templates add a long system message
_JOINT_TOKENS = 32  # the blank lines between a prompt's parts, and the start of the reply's turn
_BYTES_PER_TOKEN = 3  # edge sentences are dense in digits, which take a token each
# Tokenizers split text into words, numbers and closing punctuation before they merge anything.
_UNMERGEABLE = re.compile(r"[^\W\d]+|\d+|[^\w\s](?!\S)")


def estimate_tokens(prompt: PromptText) -> int:
    return _bytes(prompt.text, prompt.prefill) // _BYTES_PER_TOKEN + _JOINT_TOKENS


def fewest_tokens(prompt: PromptText) -> int:
    return _shared_pieces(prompt.description) + _pieces(f"{prompt.facts} {prompt.question}")


async def count_tokens(
    connection: Connection, served: Served, prompt: PromptText
) -> PromptSize | None:
    """vLLM's own count, or None where it is not to be had, as behind a proxy for /v1 alone."""
    if served.engine != "vLLM":
        return None
    url = f"{connection.address.root}/tokenize"
    try:
        answer = await connection.post(url, conversation(prompt, served))
    except faults.ServerError:
        return None
    count = pick(int, answer, "count")
    context = served.context or pick(int, answer, "max_model_len")
    return None if count is None else PromptSize(count, context, estimated=False)


class Budget:
    """Finds the room for each reply of a batch, counting only when a bound leaves doubt."""

    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        self._descriptions: dict[str, PromptSize | None] = {}
        self._counting: defaultdict[str, asyncio.Lock] = defaultdict(asyncio.Lock)

    async def max_tokens(self, prompt: PromptText, served: Served) -> int:
        """Raises ServerError if no reply fits. Where nothing can be counted, the server decides."""
        # A token is at least one byte.
        rest = _bytes(prompt.facts, prompt.question, prompt.prefill) + _JOINT_TOKENS
        rest += prompt.max_tokens
        if _bytes(prompt.description) + _TEMPLATE_TOKENS + rest <= (served.context or 0):
            return prompt.max_tokens
        shared = await self._description_size(prompt, served)
        if _room(shared, "The description alone") >= rest:
            return prompt.max_tokens
        whole = await count_tokens(self._connection, served, prompt)
        return min(prompt.max_tokens, _room(whole, "The prompt"))

    async def _description_size(self, prompt: PromptText, served: Served) -> PromptSize | None:
        description = prompt.description
        async with self._counting[description]:
            if description not in self._descriptions:
                alone = replace(prompt, facts="", question="", prefill="")
                size = await count_tokens(self._connection, served, alone)
                self._descriptions[description] = size
        return self._descriptions[description]


def _room(size: PromptSize | None, what: str) -> int:
    if size is None or size.context is None:
        return sys.maxsize
    if size.tokens >= size.context:
        raise faults.too_long(
            f"{what} has {size.tokens:,} tokens, and the model's context of {size.context:,} "
            "must hold the reply too."
        )
    return size.context - size.tokens


def _bytes(*texts: str) -> int:
    return sum(len(text.encode(errors="replace")) for text in texts)


def _pieces(text: str) -> int:
    return len(_UNMERGEABLE.findall(text))


_shared_pieces = lru_cache(maxsize=8)(_pieces)
