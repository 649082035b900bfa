"""From a probe that was too easy or too hard to the next one. Each try is a run of its own."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from graphinsight_core.evaluation.job import Job
from graphinsight_core.evaluation.probe import open_probe, results
from graphinsight_core.evaluation.runs import Runner
from graphinsight_core.graphs.graph import Graph
from graphinsight_core.models.protocol import Model
from graphinsight_core.records.settings import (
    LONGEST,
    MAX_NAME,
    MOST_TRIES,
    PROBE_KINDS,
    SHORTEST,
    Probe,
)
from graphinsight_core.store.runs import Run, find_run

_LONGER, _SHORTER = 3, 4  # times


@dataclass(frozen=True)
class Freedom:
    """What the user left open."""

    kind: bool = True
    length: bool = True


def next_probe(run: Run, free: Freedom, own: Sequence[Graph] = ()) -> Probe | None:
    """Harder after a ceiling, and shorter after a floor. A ladder never turns round."""
    probe, found = run.settings.probe, results(run)
    limits = {made.limit for made in found.measurements}
    if not (probe and run.finished) or probe.earlier_tries + 1 >= MOST_TRIES or len(limits) != 1:
        return None
    earlier = (
        find_run(run.store, _name_of(run, probe.earlier_tries)) if probe.earlier_tries else None
    )
    if earlier and limits != {made.limit for made in results(earlier).measurements}:
        return None
    again = replace(probe, earlier_tries=probe.earlier_tries + 1)
    kinds = [kind for kind in PROBE_KINDS if not (kind == "swapped" and own and own[0].directed)]
    harder = kinds[kinds.index(probe.asks) + 1 :]
    if limits == {"ceiling"} and free.kind and harder:
        # A node's neighbours are some five facts, and take longer to write.
        fewer = max(1, probe.questions // 2) if harder[0] == "neighbors" else probe.questions
        return replace(again, kind=harder[0], questions=fewer)
    if not free.length or run.settings.own_graph or limits == {None}:
        return None
    is_easy = limits == {"ceiling"}
    edges = max(probe.edges) * _LONGER if is_easy else min(probe.edges) // _SHORTER
    return replace(again, edges=(edges,)) if SHORTEST <= edges <= LONGEST else None


def _name_of(run: Run, attempt: int) -> str:
    """Of a try, counted from 1, of the ladder that this run is on."""
    assert run.settings.probe
    first = run.name.removesuffix(f"-try{run.settings.probe.earlier_tries + 1}")
    return first if attempt == 1 else f"{first[: MAX_NAME - 5]}-try{attempt}"


def successor(run: Run) -> Run | None:
    assert run.settings.probe
    found = find_run(run.store, _name_of(run, run.settings.probe.earlier_tries + 2))
    if found and found.settings.probe and found.model.name == run.model.name:
        return found if found.settings.seed == run.settings.seed else None
    return None


def step_on(run: Run, probe: Probe, model: Model, own: Sequence[Graph] = ()) -> Run:
    """The next try, stored or found."""
    settings = replace(run.settings, graphs=len(probe.plan()), tasks=(probe.task,), probe=probe)
    return open_probe(run.store, settings, model, _name_of(run, probe.earlier_tries + 1), own)


def step_in_words(before: Probe, after: Probe) -> str:
    if after.kind != before.kind:
        return f"Step up: ask for {PROBE_KINDS[after.asks]}"
    direction = "up" if after.edges[0] > before.edges[0] else "down"
    return f"Step {direction}: try {after.edges[0]:,} edges"


def most_telling(tries: Sequence[Run]) -> Run:
    """The last try, if it showed more than a ceiling or a floor; else the first."""
    limits = [made.limit for made in results(tries[-1]).measurements]
    return tries[-1] if None in limits else tries[0]


class Ladder(Job[Run]):
    """Answers a probe and the tries that follow it. Each is stopped through the store."""

    def __init__(self, run: Run, model: Model, free: Freedom) -> None:
        self._runner, self._model, self._free = Runner(run, model), model, free
        super().__init__()

    def _work(self) -> Iterator[Run]:
        while probe := next_probe(run := self._runner.outcome(), self._free):
            self._runner = Runner(following := step_on(run, probe, self._model), self._model)
            yield following
