"""Answers many questions together, over one copy of their description's cache."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any

import torch
from torch import Tensor

from graphinsight_core.models.embedded.attention import (
    KeyValues,
    LastLayerError,
    Pass,
    QuestionAttention,
)
from graphinsight_core.models.embedded.chat import common_length
from graphinsight_core.models.embedded.reply import Reply
from graphinsight_core.models.embedded.token_tree import TokenTree, echo

TOKENS_PER_PASS = 384  # threads wait for each other at every step of a pass, so few passes are best
SPARE_SLOTS = 128  # room for a further question without moving the cache
# Attention is computed over every branch and then masked, so wide trees waste work and memory.
MOST_QUESTION_SLOTS = 768
MOST_BRANCH_SLOTS = 2048
GUESSED_ENDING = 3
# A pass is bound by memory, so this many tokens cost little more than one.
CHEAP_PASS = 20
LONGEST_GUESS = 10


class BatchedPrefixCache:
    """A description's keys and values, followed by those of the last question asked of it."""

    def __init__(self, module: Any, final_length: int, layers: int) -> None:
        self.length = 0
        self.layers = layers  # how many of the network's it fills; an answer needs them all
        self._module = module
        self._cache = KeyValues(final_length + SPARE_SLOTS)
        self._last_question: tuple[int, ...] = ()
        self._last_reply: Sequence[int] = ()

    @property
    def nbytes(self) -> int:
        return self._cache.nbytes

    def start_like(self, other: "BatchedPrefixCache", length: int) -> None:
        """Take over the reading of the tokens with which both descriptions begin."""
        self._cache.copy_from(other._cache, length, self.layers)
        self.length = length

    def read(self, tokens: Sequence[int]) -> None:
        self._fill(tokens, self.layers)
        self.length += len(tokens)

    def answer(self, replies: Sequence[Reply]) -> None:
        try:
            for group in _groups(replies):
                self._answer_together(group)
        finally:
            self._cache.resize(self.length + SPARE_SLOTS)

    def attend(self, own: Sequence[int], noted: QuestionAttention) -> None:
        """Read the rest of a prompt, as far up the network as the heads that are noted."""
        self._last_question = ()
        try:
            self._fill(own, noted.layers, noted)
        finally:
            self._cache.resize(self.length + SPARE_SLOTS)

    def _fill(
        self, tokens: Sequence[int], layers: int, noted: QuestionAttention | None = None
    ) -> None:
        """Write these tokens' keys and values behind the description's, and predict nothing."""
        tree = TokenTree(self.length)
        tree.add_prompt(tokens)
        for start in range(self.length, len(tree), TOKENS_PER_PASS):
            with suppress(LastLayerError):
                self._predict(tree, range(start, len(tree))[:TOKENS_PER_PASS], layers, noted)

    def _answer_together(self, replies: Sequence[Reply]) -> None:
        # The first question's slots follow the description's directly, as the last one's did.
        first = replies[0].prompt_tokens.own
        kept = min(common_length(self._last_question, r.prompt_tokens.own[:-1]) for r in replies)
        self._last_question = first[:kept]
        tree = TokenTree(self.length)
        tips = {reply: tree.add_prompt(reply.prompt_tokens.own) for reply in replies}
        done = self.length + kept
        while tips:
            slots = range(done, min(len(tree), done + TOKENS_PER_PASS))
            logits = self._predict(tree, slots)
            done = slots.stop
            self._last_question = first[: min(done - self.length, SPARE_SLOTS)]
            before = {reply: len(reply.tokens) for reply in tips}
            tips = {reply: _advance(reply, tip, tree, logits) for reply, tip in tips.items()}
            tips = {reply: tip for reply, tip in tips.items() if reply.ending is None}
            tree.open_ends -= logits.keys()  # their scores are not kept, so nothing may wait there
            for reply, tip in tips.items():
                for token in self._guess(reply, len(reply.tokens) - before[reply], len(tips)):
                    tip = tree.add_reply_token(tip, token)
        self._last_reply = replies[-1].tokens

    def _guess(self, reply: Reply, gained: int, replies: int) -> Sequence[int]:
        """Tokens to try behind a reply's tip. A wrong guess is a branch never followed."""
        room = reply.limit - len(reply.tokens) - 1
        if len(reply.tokens) == 1:  # short answers end alike
            return self._last_reply[1:-1][: min(GUESSED_ENDING, room)] if replies == 1 else ()
        count = min(room, CHEAP_PASS // replies - 1, 2 * gained, LONGEST_GUESS)
        return echo([*reply.prompt_tokens.own, *reply.tokens], count) if count > 0 else ()

    def _predict(
        self,
        tree: TokenTree,
        slots: range,
        layers: int | None = None,
        noted: QuestionAttention | None = None,
    ) -> dict[int, Tensor]:
        """Fill these slots of the cache, and score the tokens that may follow each open end."""
        if slots.stop > self._cache.capacity:
            self._cache.resize(len(tree) + SPARE_SLOTS)
        device = self._module.device
        mask = torch.zeros(len(slots), slots.stop, dtype=self._module.dtype)
        mask.masked_fill_(torch.from_numpy(~tree.visibility(slots)), -torch.inf)
        wanted = [slot for slot in slots if slot in tree.open_ends]
        rows = [slot - slots.start for slot in wanted]
        output = self._module(
            torch.tensor([[tree.token(slot) for slot in slots]], device=device),
            position_ids=torch.tensor([[tree.position(slot) for slot in slots]], device=device),
            use_cache=False,
            logits_to_keep=torch.tensor(rows, dtype=torch.long, device=device),
            shared_pass=Pass(self._cache, slots, mask.to(device), layers, noted),
        )
        return dict(zip(wanted, output.logits[0].float(), strict=True))


def _advance(reply: Reply, tip: int, tree: TokenTree, logits: dict[int, Tensor]) -> int:
    """Add to a reply all that a pass found for it, and return the slot of its new tip."""
    while reply.ending is None and tip in logits:
        reply.add(token := reply.choose(logits[tip]))
        if reply.ending is None:
            tip = tree.add_reply_token(tip, token)
    return tip


def _groups(replies: Sequence[Reply]) -> Iterator[list[Reply]]:
    group: list[Reply] = []
    questions = TokenTree(0)
    # Sorted, prompts that begin alike fall in one group, where they share their slots.
    for reply in sorted(replies, key=lambda reply: reply.prompt_tokens.own):
        questions.add_prompt(reply.prompt_tokens.own)
        branches = len(questions) + reply.limit + sum(other.limit for other in group)
        if group and (len(questions) > MOST_QUESTION_SLOTS or branches > MOST_BRANCH_SLOTS):
            yield group
            group, questions = [], TokenTree(0)
            questions.add_prompt(reply.prompt_tokens.own)
        group.append(reply)
    if group:
        yield group
