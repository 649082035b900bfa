"""2,000 requests through ServerModel, beside the bare async `openai` client.

Both send the same bodies at the same concurrency and read the streamed replies, from a mock with
a fixed latency in a process of its own.
"""

import asyncio
import multiprocessing
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from multiprocessing.connection import Connection
from statistics import median
from typing import Any

import openai

from benchmarks.harness import Result
from graphinsight_core.models.protocol import PromptText
from graphinsight_core.models.server import ServerModel
from graphinsight_core.models.server.bodies import chat_request
from graphinsight_core.models.server.catalogue import Served
from tests.mock_server import MockServer

REQUESTS = 2000
DESCRIPTIONS = 40
CONCURRENCY = 32
LATENCY = 0.05
ROUNDS = 3
REPLY = "12, 34"


def measure() -> list[Result]:
    prompts = make_prompts()
    with mock_in_own_process() as url:
        ask_through_model(url, prompts[:CONCURRENCY])  # imports are not timed
        ask_directly(url, prompts[:CONCURRENCY])
        # In turns, so that a change in the machine's load meets both.
        rounds = [
            (timed(ask_through_model, url, prompts), timed(ask_directly, url, prompts))
            for _ in range(ROUNDS)
        ]
    work, peer_name = f"{REQUESTS:,} requests through the server client", "bare async openai client"
    results = []
    for clock, unit in enumerate(["s", "s of CPU"]):
        ours = median(times[clock] for times, _ in rounds)
        peer = median(times[clock] for _, times in rounds)
        results.append(Result(work, ours, peer, unit, peer_name, 0.9, "speedup"))
    return results


def make_prompts() -> list[PromptText]:
    """Descriptions of 100 and 200 edges: a few thousand tokens each."""
    descriptions = [
        " ".join(
            f"Node {edge} is connected to node {edge + graph + 1} with weight 3."
            for edge in range(200 if graph % 2 else 100)
        )
        for graph in range(DESCRIPTIONS)
    ]
    return [
        PromptText(
            description, "", f"What are the neighbours of node {node}?", "They are ", 16, (".",)
        )
        for description in descriptions
        for node in range(REQUESTS // DESCRIPTIONS)
    ]


def ask_through_model(url: str, prompts: list[PromptText]) -> list[str]:
    return [each.text for each in ServerModel(url, concurrency=CONCURRENCY).complete(prompts)]


def ask_directly(url: str, prompts: list[PromptText]) -> list[str]:
    served = Served("mock-model", "vLLM")

    async def ask(client: openai.AsyncOpenAI, slots: asyncio.Semaphore, prompt: PromptText) -> str:
        async with slots:
            body: dict[str, Any] = chat_request(prompt, served)
            chunks = await client.chat.completions.create(
                model=served.name, messages=body.pop("messages"), stream=True, extra_body=body
            )
            parts = [chunk.choices[0].delta.content async for chunk in chunks if chunk.choices]
        return "".join(filter(None, parts))

    async def ask_all() -> list[str]:
        slots = asyncio.Semaphore(CONCURRENCY)
        async with openai.AsyncOpenAI(base_url=f"{url}/v1", api_key="none") as client:
            return await asyncio.gather(*(ask(client, slots, prompt) for prompt in prompts))

    return asyncio.run(ask_all())


def timed(
    ask: Callable[[str, list[PromptText]], list[str]], url: str, prompts: list[PromptText]
) -> tuple[float, float]:
    """Seconds on the clock and on the CPU."""
    wall, cpu = time.perf_counter(), time.process_time()
    replies = ask(url, prompts)
    times = time.perf_counter() - wall, time.process_time() - cpu
    if replies != [REPLY] * len(prompts):
        raise RuntimeError(f"{ask.__name__} lost replies, so its time means nothing")
    return times


@contextmanager
def mock_in_own_process() -> Iterator[str]:
    spawning = multiprocessing.get_context("spawn")
    here, there = spawning.Pipe()
    process = spawning.Process(target=serve, args=(there,), daemon=True)
    process.start()
    there.close()  # so that a mock which fails to start is an error, not a wait
    try:
        yield here.recv()
    finally:
        process.terminate()
        process.join()


def serve(parent: Connection) -> None:
    def reply_later(messages: object) -> str:
        time.sleep(LATENCY)
        return REPLY

    with MockServer(reply_later) as server:
        parent.send(server.url)
        parent.poll(None)  # until the parent goes


if __name__ == "__main__":
    print(*measure(), sep="\n")
