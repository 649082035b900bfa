"""Starting a probe, and following one that was too easy or too hard with another.

Each try is a run of its own. The second is named NAME-try2, and so on.
"""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from itertools import chain, count
from typing import Literal

from graphinsight_core.datasets.probes import (
    LONGEST,
    MOST_TRIES,
    PROBE_QUESTIONS,
    SHORTEST,
    Probe,
    probe_of,
)
from graphinsight_core.encodings.table import SENTENCES
from graphinsight_core.evaluation.curves import model_name, results
from graphinsight_core.evaluation.job import Job
from graphinsight_core.evaluation.runs import Runner, check_abilities, create_run
from graphinsight_core.graphs.graph import Graph
from graphinsight_core.methods.table import NAME_MATCH, REREAD
from graphinsight_core.models.protocol import Model, Watch, short_name
from graphinsight_core.run_settings import MAX_NAME, RunSettings
from graphinsight_core.store.database import Store
from graphinsight_core.store.runs import Run, find_run, list_runs

Changeable = Collection[Literal["question", "length"]]  # what the user left open for the next try
ANYTHING: Sequence[Literal["question", "length"]] = ("question", "length")
_STEPS = ("weight", "swapped", "neighbors")  # from the easiest
_LONGER, _SHORTER = 3, 4  # times


def probe_settings(probe: Probe, method: str = "raw", encoding: str = SENTENCES.key) -> RunSettings:
    """`reread` is measured beside the answers from the whole text, and beside its control."""
    methods = (method, "raw", NAME_MATCH) if method == REREAD else (method,)
    return RunSettings(probe, methods, encodings=() if encoding == SENTENCES.key else (encoding,))


def open_probe(
    store: Store, settings: RunSettings, model: Model, name: str = "", own: Sequence[Graph] = ()
) -> Run:
    """The probe called `name`. With no name, an unfinished one like this, or else a new one."""
    check_abilities(settings, model)
    whose, runs = model_name(model), list_runs(store)

    def tries(first: str) -> list[Run]:
        return [run for run in runs if run.name == first or run.name.startswith(f"{first}-try")]

    alike = (
        run.name
        for run in runs
        if (run.settings, run.model.name) == (settings, whose) and run.is_own
        if any(each.unanswered for each in tries(run.name))
    )
    base = "-".join(["curve", *short_name(whose)[:60].split()])
    numbered = (base if number == 1 else f"{base}-{number}" for number in count(1))
    fresh = (each for each in numbered if not tries(each))
    return create_run(store, name or next(chain(alike, fresh)), settings, model.info, own)


def next_probe(run: Run, may_change: Changeable, own: Sequence[Graph] = ()) -> Probe | None:
    """Choose the next probe: a harder one if the model got nearly all right, a shorter one if it
    was at chance. There is none after a try that overshot, since it would only lead back.
    """
    probe, limits = probe_of(run.settings.source), _limits(run)
    if not run.finished or probe.earlier_tries + 1 >= MOST_TRIES or len(limits) != 1:
        return None
    earlier = probe.earlier_tries and find_run(run.store, _name_of(run, probe.earlier_tries))
    if earlier and earlier.settings.source.gives_curve and limits != _limits(earlier):
        return None
    again = replace(probe, earlier_tries=probe.earlier_tries + 1)
    asks = [each for each in _STEPS if not (each == "swapped" and own and own[0].directed)]
    harder = asks[asks.index(probe.asks) + 1 :] if probe.asks in asks else []
    if limits == {"ceiling"} and "question" in may_change and harder:
        # A node's neighbours are some five facts, and take longer to write.
        fewer = max(1, probe.questions // 2) if harder[0] == "neighbors" else probe.questions
        return replace(again, asks=harder[0], questions=fewer)
    if "length" not in may_change or probe.own_graph or limits == {None}:
        return None
    is_easy = limits == {"ceiling"}
    edges = max(probe.edges) * _LONGER if is_easy else min(probe.edges) // _SHORTER
    return replace(again, edges=(edges,)) if SHORTEST <= edges <= LONGEST else None


def _limits(run: Run) -> set[str | None]:
    return {made.limit for made in results(run).measurements}


def _name_of(run: Run, attempt: int) -> str:
    """The name of a try, counted from 1, in the series that this run belongs to."""
    first = run.name.removesuffix(f"-try{probe_of(run.settings.source).earlier_tries + 1}")
    return first if attempt == 1 else f"{first[: MAX_NAME - 5]}-try{attempt}"


def stored_next_try(run: Run) -> Run | None:
    probe = probe_of(run.settings.source)
    found = find_run(run.store, _name_of(run, probe.earlier_tries + 2))
    if found and found.settings.source.gives_curve and found.model.name == run.model.name:
        return found if probe_of(found.settings.source).seed == probe.seed else None
    return None


def open_next_try(run: Run, probe: Probe, model: Model, own: Sequence[Graph] = ()) -> Run:
    settings = replace(run.settings, source=probe)
    return open_probe(run.store, settings, model, _name_of(run, probe.earlier_tries + 1), own)


def step_in_words(run: Run, after: Probe) -> str:
    before = probe_of(run.settings.source)
    if after.asks != before.asks:
        return f"Step up: ask for {PROBE_QUESTIONS[after.asks]}"
    direction = "up" if after.edges[0] > before.edges[0] else "down"
    return f"Step {direction}: try {after.edges[0]:,} edges"


def most_telling(tries: Sequence[Run]) -> Run:
    """The last try, if it was neither too easy nor too hard; else the first."""
    return tries[-1] if None in _limits(tries[-1]) else tries[0]


class ProbeSeries(Job[Run]):
    """Answers a probe and the tries that follow it. Each is stopped through the store."""

    def __init__(self, run: Run, model: Model, may_change: Changeable) -> None:
        first = Runner(run, model)  # here, so that a refusal reaches the caller

        def later_tries(_: Watch) -> Iterator[Run]:
            runner = first
            while probe := next_probe(last := runner.outcome(), may_change):
                following = open_next_try(last, probe, model)
                runner = Runner(following, model)
                yield following

        super().__init__(later_tries)
