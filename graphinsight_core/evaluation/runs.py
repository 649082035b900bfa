"""Making a run, and answering the trials that it lacks.

A runner speaks only through the store, so any page or process can follow it and stop it.
"""

import time
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import closing, suppress
from dataclasses import replace
from itertools import groupby
from threading import Thread
from typing import NamedTuple

from graphinsight_core.errors import InputError
from graphinsight_core.evaluation.answering import STOPPED
from graphinsight_core.evaluation.datasets import for_own_graphs, make_dataset, with_own_orders
from graphinsight_core.evaluation.estimates import pace_key, run_costs
from graphinsight_core.evaluation.job import Job
from graphinsight_core.evaluation.reports import lookup_grades
from graphinsight_core.evaluation.trials import Case, record_trial, run_trials
from graphinsight_core.graphs.graph import Graph
from graphinsight_core.methods.own import OrderFunction
from graphinsight_core.methods.table import need_a_model
from graphinsight_core.models.protocol import NO_MODEL, Model, ModelInfo, public_model, public_note
from graphinsight_core.models.server.model import UNNAMED, ServerModel
from graphinsight_core.records.format import (
    Dataset,
    Heading,
    dump,
    restore_graph,
    restore_layout,
    restore_question,
)
from graphinsight_core.records.settings import RunSettings
from graphinsight_core.records.validation import check_name
from graphinsight_core.store.database import Store, claim
from graphinsight_core.store.runs import (
    VISITOR_TRIALS,
    Run,
    add_run,
    add_timing,
    check_own,
    check_room,
    find_run,
    get_run,
    is_asked_to_stop,
    list_runs,
    refreshed,
    set_progress,
    shipped_names,
)
from graphinsight_core.store.trials import (
    has_model_answers,
    load_dataset,
    save_trials,
    stored_outcomes,
    trial_rows,
)
from graphinsight_core.tasks.questions import Question

# Batches start small, so that a dead server costs little, and grow until they keep a server busy.
_FIRST_BATCH = 8
_EMBEDDED_BATCH = 64
_QUICK_SECONDS = 1.0
_FAILURES_IN_A_ROW = 8
_POLL_SECONDS = 0.3


def create_run(
    store: Store,
    name: str,
    settings: RunSettings,
    model: ModelInfo,
    own_graphs: Sequence[Graph] = (),
    *,
    own_orders: Mapping[str, OrderFunction] | None = None,
    own_questions: Sequence[Question] = (),
    dataset: Dataset | None = None,
) -> Run:
    """Store a run's graphs and questions, ready to be answered.

    If the name is taken by a run with these settings, that run is returned; with others, InputError
    is raised. It is private to the store's visitor, if that has one. A `dataset` takes the place
    of the one that the settings would give.
    """
    check_name(name)
    settings = for_own_graphs(settings, own_graphs, own_questions) if own_graphs else settings
    if is_new := find_run(store, name) is None:
        if name in shipped_names():
            raise InputError(f"{name!r} is the name of a recording. Choose another.")
        # A given graph may have far fewer questions than it is dealt, and they are soon drawn.
        check_room(store, 0 if own_graphs else settings.most_trials, VISITOR_TRIALS)
        dataset = dataset or make_dataset(settings, own_graphs, own_questions)
        check_room(store, len(dataset.questions) * len(settings.variants), VISITOR_TRIALS)
        dataset = with_own_orders(dataset, own_orders or {})
        asked = need_a_model(each.definition() for each in settings.variants)
        heading = Heading(
            name,
            time.time(),
            public_model(model) if asked else NO_MODEL,
            settings,
            settings.variants,
        )
        add_run(store, heading, dataset)
    run = get_run(store, name)
    differences = run.settings.differences(settings)
    if own_orders and not (is_new or differences):
        stored = load_dataset(run)
        if with_own_orders(stored, own_orders) != stored:
            differences = [f"another order for {' or '.join(own_orders)}"]
    if differences:
        raise InputError(
            f"The run {run.name!r} exists with other settings ({'; '.join(differences)}). "
            "Choose another name."
        )
    return run


def answer_run(run: Run, model: Model) -> Run:
    """Answer what a run lacks and wait for it. `problem` on the result says why it ended early."""
    return Runner(run, model).outcome()


def ask_to_stop(run: Run) -> None:
    """Reaches the run's runner in any process."""
    check_own(run)
    set_progress(run, stop_asked=True)


def check_turn(store: Store) -> None:
    """The model takes its askers in turn, so each visitor gets one place in that queue."""
    if store.visitor and (busy := [run for run in list_runs(store) if run.private and run.running]):
        raise InputError(
            f"In this shared app a visitor has one run going at a time, and {busy[0].name!r} is "
            "still going. Wait for it, or stop it."
        )


def check_model(run: Run, model: Model) -> None:
    """Raises InputError if this model is known not to be the run's own."""
    if not _has_its_model(run):
        return
    # A server names its model only when asked; if it is down, the first batch will say so.
    check = model.check() if isinstance(model, ServerModel) else None
    known = check is None or check.ok or bool(check.models)
    if known and public_model(model.info).name != run.model.name:
        raise _other_model(run, public_model(model.info))


def _has_its_model(run: Run) -> bool:
    """Any may answer a run that none has yet, unless it measures one or is fitted to one."""
    is_fitted = run.settings.need_curves and run.settings.method_settings.curves
    is_named = run.model.name not in (UNNAMED, NO_MODEL.name)
    return bool((run.settings.probe or is_fitted) and is_named) or has_model_answers(run)


def _other_model(run: Run, other: ModelInfo) -> InputError:
    whose = "was answered by {}, not by {}" if has_model_answers(run) else "is for {}, not for {}"
    return InputError(
        f"The run {run.name!r} {whose.format(run.model, other)}. "
        "Choose that model, or start a run with another name."
    )


class Group(NamedTuple):
    """The missing trials of one graph under one variant, which all share a description."""

    graph: int
    variant: int
    trial_ids: tuple[int, ...]
    work: float  # of each


class Pending(NamedTuple):
    """A missing trial, ready to be asked."""

    trial_id: int
    case: Case
    group: Group


def missing_groups(run: Run, dataset: Dataset, scored: Collection[int] = ()) -> list[Group]:
    """Graph by graph, so that a stopped run's methods are paired; like descriptions together."""
    count, first_ids = len(run.variants), defaultdict(list)
    for number, question in enumerate(dataset.questions):
        first_ids[question.graph].append(number * count)
    sizes = [len(graph.nodes) + len(graph.edges) for graph in dataset.graphs]
    work = run_costs(
        run.settings, run.variants, sizes, lambda n: restore_graph(dataset.graphs[n])
    ).work
    keys = [each.definition().description_key(each.settings) for each in run.variants]
    alike_together = sorted(range(count), key=lambda variant: keys.index(keys[variant]))
    return [
        Group(graph, variant, left, work[graph, variant] / len(ids))
        for graph, ids in first_ids.items()
        for variant in alike_together
        if (left := tuple(first + variant for first in ids if first + variant not in scored))
    ]


def pending(run: Run, dataset: Dataset, groups: Iterable[Group]) -> Iterator[Pending]:
    for number, on_graph in groupby(groups, lambda group: group.graph):
        graph = restore_graph(dataset.graphs[number])
        for group in on_graph:
            layout = restore_layout(graph, dataset.graphs[number], run.variants[group.variant])
            for trial_id in group.trial_ids:
                question = dataset.questions[trial_id // len(run.variants)]
                yield Pending(trial_id, Case(layout, restore_question(graph, question)), group)


def _take(queue: Iterator[Pending], most: int, *, across_groups: bool) -> list[Pending]:
    batch = []
    for each in queue:
        batch.append(each)
        if len(batch) == most or (each.trial_id == each.group.trial_ids[-1] and not across_groups):
            break
    return batch


class Runner(Job[int]):
    """A result is the number that a batch scored. Refuses a busy run, or another model's."""

    def __init__(self, run: Run, model: Model) -> None:
        check_own(run)
        check_turn(run.store)
        if run.private and (left := run.total - run.done) > VISITOR_TRIALS:  # as an import may
            raise InputError(
                f"In this shared app the model answers up to {VISITOR_TRIALS:,} trials of a "
                f"visitor's run, and this one lacks {left:,}."
            )
        check_model(refreshed(run), model)
        if (held := claim(run.store, run.id)) is None:
            raise InputError(f"The run {run.name!r} is already running.")
        self._held, self._run, self._model = held, refreshed(run), model
        self._answered_by = self._run.model if has_model_answers(run) else None
        self._failures, self._failure = 0, ""  # how many in a row, and the latest message
        set_progress(run, stop_asked=False, problem="", activity="Starting")
        self._reporter = Thread(target=self._keep_in_touch, daemon=True)
        super().__init__()

    def outcome(self) -> Run:
        """Wait for the end. The run's `problem` says why it came early, unless it was stopped."""
        self.wait()
        return replace(refreshed(self._run), problem=self.problem)

    def _work(self) -> Iterator[int]:
        """What failed by chance gets one more go at the end."""
        self._reporter.start()
        with self._run.store.kept_open():
            yield from self._answer_missing()
            yield from self._answer_missing()
        if not self._watch.stop.is_set():
            lookup_grades(self._run)  # now, so that no page has to wait for it
        if self._failure and not self._watch.stop.is_set():
            raise InputError(
                f"Some trials failed twice, and resuming retries them. {self._failure}"
            )

    def _answer_missing(self) -> Iterator[int]:
        run, self._failure = self._run, ""
        if self._watch.stop.is_set() or refreshed(run).finished:
            return
        dataset, (scored, failed_at) = load_dataset(run), stored_outcomes(run)
        groups = missing_groups(run, dataset, scored)
        # Failures go last, or prompts that always fail would end every resume before the rest.
        groups.sort(key=lambda group: max(failed_at.get(each, 0) for each in group.trial_ids))
        work = sum(group.work * len(group.trial_ids) for group in groups)
        set_progress(run, work_left=work, pace_key=pace_key(self._model))
        yield from self._in_batches(pending(run, dataset, groups))

    def _in_batches(self, queue: Iterator[Pending]) -> Iterator[int]:
        """A server gets growing batches; the embedded model, a description's trials at a time."""
        size = busy = _FIRST_BATCH if self._run.private else _EMBEDDED_BATCH  # visitors take turns
        served = False
        if isinstance(self._model, ServerModel):
            served, size, busy = True, _FIRST_BATCH, 2 * self._model.concurrency
        warm = False  # the first batch may have had to fetch and load the model
        while not self._watch.stop.is_set() and (batch := _take(queue, size, across_groups=served)):
            started = time.perf_counter()
            count = self._answer(batch)
            seconds = time.perf_counter() - started
            if warm and count == len(batch):
                add_timing(self._run, sum(each.group.work for each in batch), seconds)
            if self._failures >= _FAILURES_IN_A_ROW and not self._watch.stop.is_set():
                raise InputError(self._failure)
            quick = served and seconds < _QUICK_SECONDS
            warm, size = True, min(2 * size, busy * (4 if quick else 1))
            yield count

    def _answer(self, batch: Sequence[Pending]) -> int:
        """Stores each trial as it ends, and returns how many were scored."""
        scored, failed, answered = 0, 0, False
        for ended in run_trials(self._model, [each.case for each in batch], self._watch):
            rows, work = [], 0.0
            for place, trial in ended.items():
                if trial.attempt.note == STOPPED:
                    continue
                entry = record_trial(batch[place].trial_id, trial)
                rows.append(trial_rows(entry, trial.question.evidence, trial.layout.settings))
                if entry.trial.status == "error":
                    self._failure, failed = entry.trial.note, failed + 1
                    continue
                scored, work = scored + 1, work + batch[place].group.work
                if not trial.attempt.by_code:
                    self._keep_to(entry.trial.model)
                    answered = True
            save_trials(self._run, rows, work)
        self._failures = 0 if answered else self._failures + failed
        return scored

    def _keep_to(self, model: ModelInfo) -> None:
        """A run belongs to the model that gives its first answer."""
        if self._answered_by is None:
            if model.name != self._run.model.name and _has_its_model(self._run):
                raise _other_model(self._run, model)
            self._answered_by = model
            set_progress(self._run, model=dump(model), pace_key=pace_key(self._model))
        elif (model.name, model.precision) != (self._answered_by.name, self._answered_by.precision):
            raise _other_model(refreshed(self._run), model)

    def _clean_up(self) -> None:
        super()._clean_up()
        with closing(self._held), suppress(InputError):  # the store itself may be the problem
            self._reporter.join()
            set_progress(self._run, problem=self.problem, activity="")

    def _keep_in_touch(self) -> None:
        """Writes the activity to the store, and looks there for a request to stop."""
        reported = self.activity
        while not self._watch.stop.wait(_POLL_SECONDS):
            with suppress(InputError):  # a store that fails is reported when trials are saved
                if reported != self.activity:
                    doing, share = reported = self.activity
                    doing = public_note(doing, self._model.info)
                    set_progress(
                        self._run, activity=doing if share is None else f"{doing} {share:.0%}"
                    )
                if is_asked_to_stop(self._run):
                    self._watch.stop.set()
