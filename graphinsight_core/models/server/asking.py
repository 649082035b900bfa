"""Getting the answer to one prompt, in a form that the server takes and from the right model."""

import asyncio
import sys
from collections.abc import Callable, Iterable
from contextlib import aclosing
from dataclasses import replace

from graphinsight_core.models.protocol import Completion, PromptText
from graphinsight_core.models.server import bodies, faults, replies
from graphinsight_core.models.server.catalogue import Served, with_context
from graphinsight_core.models.server.connection import Connection
from graphinsight_core.models.server.loose_json import pick
from graphinsight_core.models.server.ranks import Ranks
from graphinsight_core.models.server.replies import Reply

_SHORTEST_HIDDEN = 12  # a key such as "1" or "none" could be the model's answer


class Asker:
    """Sends prompts to one model, and tells `on_learned` what its replies show about it."""

    def __init__(
        self,
        connection: Connection,
        served: Served,
        ranks: Ranks,
        on_learned: Callable[[Served], None],
    ) -> None:
        self._connection, self._ranks, self._on_learned = connection, ranks, on_learned
        self._served = replace(served, replies_as="")

    async def answer(
        self,
        given: PromptText,
        on_text: Callable[[Completion], None],
        earlier: Iterable[asyncio.Task[None]],
    ) -> Completion:
        """Asks again in another way, for as long as a refusal or a reply teaches something.

        `earlier` are the prompts in flight before this one. Raises ServerError if no answer comes.
        """
        served = self._served
        while True:
            prompt = bodies.adapt(given, served)
            try:
                reply = await self._stream(prompt, served, on_text)
            except faults.ServerError as error:
                setting = bodies.refused_setting(error, prompt, served)
                if setting is None or (setting == "plugins" and await self._takes_all(served)):
                    raise self._blamed(error) from None
                served = replace(served, refused=served.refused | {setting})
                continue
            if reply.model:
                await self._keep_to_one_model(reply.model, earlier)
            if served.reasons or not reply.shows_reasoning:
                return await self._judged(reply, prompt, served)
            served = replace(served, reasons=True)

    async def _takes_all(self, served: Served) -> bool:
        """Whether a short prompt passes. Without `plugins`, a long one could pass by being cut."""
        try:
            await self._stream(bodies.GREETING, served)
        except faults.ServerError as error:
            if error.message:
                return False
            raise
        return True

    async def _keep_to_one_model(self, name: str, earlier: Iterable[asyncio.Task[None]]) -> None:
        """The name in the first reply is the one that all must give."""
        for task in earlier:
            # This may be an alias, or a swap whose first reply overtook the old model's last ones.
            if not self._served.replies_as and name != self._served.name:
                await asyncio.wait([task])
        expected = self._served.replies_as
        if (expected and name != expected) or self._served.is_another_model(name):
            raise faults.swapped(self._connection.address, expected or self._served.name, name)
        self._served = replace(self._served, replies_as=name)

    def _blamed(self, error: faults.ServerError) -> faults.ServerError:
        """The error to report: an unknown model, if the server never listed the name it refuses."""
        name, others = self._served.name, tuple(self._served.others)
        if others and not self._served.listed and (error.status == 404 or name in error.message):
            return faults.unknown_model(self._connection.address, name, others)
        return error

    async def _judged(self, reply: Reply, prompt: PromptText, served: Served) -> Completion:
        # Only now, so that a refusal which nothing cured changes no later request.
        self._served = replace(
            self._served,
            refused=self._served.refused | served.refused,
            reasons=self._served.reasons or served.reasons,
        )
        served = await with_context(self._connection, served)
        self._on_learned(replace(self._served, context=served.context))
        completion = replies.judge(reply, prompt, served)
        if replies.may_be_cut_unseen(completion, prompt, served):
            again = await self._stream(bodies.lengthened(prompt), served)
            if (read := reply.prompt_tokens or 0) >= (again.prompt_tokens or sys.maxsize):
                raise faults.too_long(f"The server cut the prompt to {read:,} tokens.")
        return completion

    async def _stream(
        self,
        prompt: PromptText,
        served: Served,
        on_text: Callable[[Completion], None] | None = None,
    ) -> Reply:
        address, reply, shown = self._connection.address, Reply(), ""
        body = bodies.chat_request(prompt, served)
        with self._ranks.choose(prompt) as rank:
            rank = None if bodies.RANK in served.refused else rank
            async with aclosing(self._connection.chat(body, rank)) as chunks:
                async for chunk in chunks:
                    reply = reply.extended(chunk)
                    text = address.redact(reply.text, _SHORTEST_HIDDEN)
                    if on_text and text != shown:
                        on_text(Completion(text, "stopped", prefill=prompt.prefill))
                    shown = text
        replies.require_finished(reply, served, address)
        reasoning = address.redact(reply.reasoning, _SHORTEST_HIDDEN)
        model = address.redact(reply.model, _SHORTEST_HIDDEN)
        return replace(reply, text=shown, reasoning=reasoning, model=model)


async def closes_prefills(connection: Connection, served: Served) -> bool:
    """Some templates end a prefill as a finished turn: then any two end in the same token."""
    prompts = [PromptText("", "", "Which?", prefill=f"It is {digit}") for digit in "12"]
    answers = await asyncio.gather(
        *(connection.look_up("/tokenize", bodies.conversation(each, served)) for each in prompts)
    )
    first, second = (pick(list, answer, "tokens") for answer in answers)
    return bool(first and second and first[-1] == second[-1])
