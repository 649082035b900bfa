"""Running asynchronous work from ordinary code."""

import asyncio
from collections.abc import Collection, Coroutine
from concurrent.futures import ThreadPoolExecutor
from threading import Event
from typing import Any, TypeVar

T = TypeVar("T")

_POLL_SECONDS = 0.05
_CLEAN_UP_SECONDS = 0.5


def run(work: Coroutine[Any, Any, T]) -> T:
    """In the caller's thread where possible, since Streamlit can be drawn on from no other."""
    if not _in_event_loop():
        return asyncio.run(work)
    with ThreadPoolExecutor(1) as elsewhere:  # as in a notebook
        return elsewhere.submit(asyncio.run, work).result()


async def until_stopped(work: Coroutine[Any, Any, None], stop: Event) -> None:
    task = asyncio.create_task(work)
    while not (task.done() or stop.is_set()):
        await asyncio.wait([task], timeout=_POLL_SECONDS)
    await cancel([task])
    if not task.cancelled():
        task.result()


async def cancel(tasks: Collection[asyncio.Task[None]]) -> None:
    """Insists, since a cancellation can be lost if it comes just as a connection is made."""
    while pending := [task for task in tasks if not task.done()]:
        for task in pending:
            task.cancel()
        await asyncio.wait(pending, timeout=_CLEAN_UP_SECONDS)


def _in_event_loop() -> bool:
    try:
        asyncio.get_running_loop()
    except RuntimeError:
        return False
    return True
