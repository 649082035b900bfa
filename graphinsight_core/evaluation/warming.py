"""Getting the embedded model ready while the user is still choosing a question."""

import os
import sys
import threading
from collections.abc import Iterable, Iterator
from contextlib import suppress

from graphinsight_core.evaluation.job import Job
from graphinsight_core.methods.layout import Layout
from graphinsight_core.methods.prompts import build_prompt
from graphinsight_core.models.choice import is_locked, is_switched_on
from graphinsight_core.models.protocol import Model, PromptText, Watch
from graphinsight_core.tasks.query import Query

_MOST_DESCRIPTIONS, _MOST_EDGES = 2, 500
_NICENESS = 5  # no lower, since a question may have to wait for the loading
_PAUSE_SECONDS = 0.5  # for the page to be drawn, and for a slider to come to rest
_SWITCH_SECONDS, _USUAL_SWITCH_SECONDS = 0.0002, sys.getswitchinterval()


class _Warming(Job[None]):
    latest: "_Warming | None" = None

    def __init__(self, model: Model, prompts: list[PromptText]) -> None:
        self.model, self.prompts = model, prompts
        super().__init__(self._prepare)

    def _prepare(self, watch: Watch) -> Iterator[None]:
        if watch.stop.wait(_PAUSE_SECONDS):
            return
        if sys.platform == "linux":  # elsewhere a priority is the whole process's
            with suppress(OSError):
                os.setpriority(os.PRIO_PROCESS, threading.get_native_id(), _NICENESS)
        # Importing torch is seconds of Python, in which a page would wait 5 ms for each turn.
        sys.setswitchinterval(_SWITCH_SECONDS)
        self.model.prepare(self.prompts, watch)
        sys.setswitchinterval(_USUAL_SWITCH_SECONDS)
        yield None


def warm_up(model: Model | None, layouts: Iterable[Layout], query: Query) -> None:
    """Returns at once. In a shared app it only loads the model, which is everyone's."""
    if not (model and "prepare" in model.abilities and is_switched_on("GRAPHINSIGHT_WARM_UP", "1")):
        return
    short = (each for each in layouts if len(each.order) <= _MOST_EDGES and not is_locked())
    # What is cached is the description, whatever the question.
    described = dict.fromkeys(build_prompt(each, query).description.text for each in short)
    prompts = [PromptText(text, "", "Q:") for text in described if text][:_MOST_DESCRIPTIONS]
    latest = _Warming.latest
    if latest is None or (latest.model, latest.prompts) != (model, prompts):
        if latest:
            latest.stop(seconds=0)
        _Warming.latest = _Warming(model, prompts)
