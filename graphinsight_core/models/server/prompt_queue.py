"""The bridge between ordinary code, which puts prompts, and the thread that sends them."""

import asyncio
from collections.abc import Callable, Coroutine
from functools import partial
from queue import Empty, SimpleQueue
from threading import Thread
from typing import Any, Self

from graphinsight_core.models.protocol import Completion, PromptText, Watch
from graphinsight_core.models.server.dispatch import Traffic, cancel
from graphinsight_core.models.server.faults import ServerError

_POLL_SECONDS = 0.05


class ServerQueue:
    """A PromptQueue whose prompts are answered by `serve`, in an event loop of its own.

    The watch is called only from `next_replies`, in the caller's thread, since Streamlit can be
    drawn on from no other. So the loop hands all its news over as calls for that thread to make.
    """

    def __init__(self, serve: Callable[[Traffic], Coroutine[Any, Any, None]], watch: Watch) -> None:
        self._serve, self._watch = serve, watch
        self._news: SimpleQueue[Callable[[], None]] = SimpleQueue()
        self._unfinished: dict[int, Completion] = {}  # what each would be if it were stopped now
        self._finished: dict[int, Completion] = {}
        self._failure: Completion | None = None
        on_reply = self._in_callers_thread(self._take_reply)
        self._traffic = Traffic(on_reply, self._in_callers_thread(watch.on_progress), watch.stop)

    def __enter__(self) -> Self:
        self._loop, self._closing = asyncio.new_event_loop(), asyncio.Event()
        self._thread = Thread(target=self._run_loop, daemon=True)
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        if not self._closing.is_set():
            self._loop.call_soon_threadsafe(self._closing.set)
        self._thread.join()

    def put(self, number: int, prompt: PromptText) -> None:
        self._unfinished[number] = Completion("", "stopped")
        if not self._has_ended():
            self._loop.call_soon_threadsafe(self._traffic.add, number, prompt)

    def next_replies(self) -> dict[int, Completion]:
        while self._unfinished and not (self._finished or self._has_ended()):
            try:
                call = self._news.get(timeout=_POLL_SECONDS)
            except Empty:
                continue
            call()
        for _ in range(self._news.qsize()):
            self._news.get()()
        if self._has_ended():
            self.__exit__()  # which frees the server of the requests in flight
            self._finished |= {n: self._failure or own for n, own in self._unfinished.items()}
            self._unfinished = {}
        replies, self._finished = self._finished, {}
        return replies

    def _has_ended(self) -> bool:
        return bool(self._failure or self._watch.stop.is_set() or self._closing.is_set())

    def _in_callers_thread(self, call: Callable[..., None]) -> Callable[..., None]:
        return lambda *arguments: self._news.put(partial(call, *arguments))

    def _take_reply(self, number: int, completion: Completion) -> None:
        if number not in self._unfinished:
            return
        if completion.ending == "stopped":
            self._unfinished[number] = completion
            self._watch.on_text(number, completion.prefill + completion.text)
        else:
            del self._unfinished[number]
            self._finished[number] = completion

    def _take_ending(self, work: asyncio.Task[None]) -> None:
        """Any other exception than a ServerError is a bug, and is raised to the caller."""
        try:
            if not work.cancelled():
                work.result()
        except ServerError as error:
            self._failure = Completion("", "error", note=error.note)

    def _run_loop(self) -> None:
        async def serve_until_closed() -> None:
            work = asyncio.create_task(self._serve(self._traffic))
            work.add_done_callback(self._in_callers_thread(self._take_ending))
            await self._closing.wait()
            await cancel([work])

        with asyncio.Runner(loop_factory=lambda: self._loop) as runner:
            runner.run(serve_until_closed())
