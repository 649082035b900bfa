"""One call of a model, with its completions as they come."""

from collections.abc import Iterator, Sequence
from concurrent.futures import Future
from dataclasses import replace
from queue import SimpleQueue
from threading import Thread

from graphinsight_core.models.protocol import Completion, Model, PromptText, Watch


def arrivals(
    model: Model, prompts: Sequence[PromptText], watch: Watch
) -> Iterator[dict[int, Completion]]:
    """Gives each completion once, by its prompt's index, with all others that came meanwhile."""
    if len(prompts) == 1:
        yield dict(enumerate(model.complete(prompts, watch)))
        return
    early: SimpleQueue[tuple[int, Completion] | None] = SimpleQueue()
    whole: Future[list[Completion]] = Future()

    def call() -> None:
        try:
            whole.set_result(
                model.complete(prompts, replace(watch, on_done=lambda *d: early.put(d)))
            )
        except BaseException as error:
            whole.set_exception(error)
        early.put(None)

    Thread(target=call, daemon=True).start()
    given: set[int] = set()
    try:
        while None not in (came := [early.get(), *(early.get() for _ in range(early.qsize()))]):
            yield (fresh := dict(filter(None, came)))
            given |= fresh.keys()
    except BaseException:
        watch.stop.set()  # nobody is left to take the replies
        raise
    yield {index: each for index, each in enumerate(whole.result()) if index not in given}
