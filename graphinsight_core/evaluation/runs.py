"""Making a run, and answering the trials that it lacks.

A runner speaks only through the store, so any page or process can follow it and stop it.
"""

import time
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import closing, suppress
from dataclasses import replace
from itertools import takewhile
from threading import Thread
from typing import Any

from graphinsight_core.errors import UNSCORED, InputError
from graphinsight_core.evaluation.answering import STOPPED
from graphinsight_core.evaluation.job import Job
from graphinsight_core.evaluation.own_functions import OwnFunctions, Scorer, check_scorer, scored_by
from graphinsight_core.evaluation.reports import lookup_grades
from graphinsight_core.evaluation.trials import Case, Trial, run_trials
from graphinsight_core.methods.table import need_a_model, obstacle_for
from graphinsight_core.models.protocol import (
    FROM_A_LOG,
    NO_MODEL,
    Model,
    ModelInfo,
    public_model,
    public_note,
)
from graphinsight_core.models.server.model import UNNAMED
from graphinsight_core.run_settings import Heading, RunSettings
from graphinsight_core.store.database import Store, claim
from graphinsight_core.store.records import Dataset, dump, trial_id
from graphinsight_core.store.runs import (
    VISITOR_TRIALS,
    Run,
    add_run,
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
    stored_statuses,
    trial_rows,
)
from graphinsight_core.store.validation import check_name

Cell = tuple[int, int]  # a trial's place in its run: the numbers of its sample and its variant
_FAILURES_IN_A_ROW = 8
_VISITOR_BATCH = 8
_POLL_SECONDS = 0.3


def create_run(
    store: Store,
    name: str,
    settings: RunSettings,
    model: ModelInfo,
    given: Sequence[Any] = (),
    own: OwnFunctions | None = None,
) -> Run:
    """Store a run's samples, ready to be answered. `given` is the user's material for its source.

    If the name is taken by a run with these settings, that run is returned; with others, InputError
    is raised. It is private to the store's visitor, if that has one.
    """
    check_name(name)
    if is_new := find_run(store, name) is None:
        if name in shipped_names():
            raise InputError(f"{name!r} is the name of a recording. Choose another.")
        # A given graph may have far fewer questions than it is dealt, and they are soon drawn.
        most = 0 if given else settings.source.most_samples
        check_room(store, most * len(settings.variants), VISITOR_TRIALS)
        dataset = Dataset.of(settings.source.samples(given))
        if not dataset.samples:
            raise InputError("No nodes or edges were found in this graph that suit the questions.")
        check_room(store, len(dataset.samples) * len(settings.variants), VISITOR_TRIALS)
        if not need_a_model(each.definition() for each in settings.variants):
            model = _logged_model(dataset) or NO_MODEL
        heading = Heading(name, time.time(), public_model(model), settings, settings.variants)
        add_run(store, heading, own.applied_to(dataset) if own else dataset)
    run = get_run(store, name)
    differences = run.settings.differences(settings)
    if (given or own) and not (is_new or differences):
        stored = load_dataset(run)
        if given and not settings.source.would_repeat(
            map(stored.sample, range(len(stored.samples))), given
        ):
            differences.append("other graphs, questions or truths")
        if own and own.applied_to(stored) != stored:
            differences.append("another order, encoding or measure from Python")
    if differences:
        raise InputError(
            f"The run {run.name!r} exists with other settings ({'; '.join(differences)}). "
            "Choose another name."
        )
    return run


def _logged_model(dataset: Dataset) -> ModelInfo | None:
    names = dict.fromkeys(each.logged.model for each in dataset.samples if each.logged)
    if not names:
        return None
    name = "several models" if len(names) > 1 else " ".join(next(iter(names)).split())
    return ModelInfo(name or "an unnamed model", FROM_A_LOG)


def ask_to_stop(run: Run) -> None:
    """Ask the run's runner to stop, whichever process it is in."""
    check_own(run)
    set_progress(run, stop_asked=True)


def check_turn(store: Store) -> None:
    """The model takes its askers in turn, so each visitor gets one place in that queue."""
    if store.visitor and (busy := [run for run in list_runs(store) if run.private and run.running]):
        raise InputError(
            f"In this shared app a visitor has one run going at a time, and {busy[0].name!r} is "
            "still going. Wait for it, or stop it."
        )


def check_abilities(settings: RunSettings, model: Model) -> None:
    for variant in settings.variants:
        if obstacle := obstacle_for(variant.definition(), model):
            raise InputError(f"{obstacle} Choose it, or another method.")


def check_model(run: Run, model: Model) -> None:
    """Raises InputError if this model is known not to be the run's own."""
    # A server that is down cannot say, but then the first prompts will fail.
    found = model.identify() if _has_its_model(run) else None
    if found and public_model(found).name != run.model.name:
        raise _other_model(run, public_model(found))


def _has_its_model(run: Run) -> bool:
    """Whether a run is tied to a model: by its answers, or by measuring or using its curve."""
    is_fitted = run.settings.need_curves and run.settings.method_settings.curves
    is_named = run.model.name not in (UNNAMED, NO_MODEL.name)
    return bool((run.settings.source.gives_curve or is_fitted) and is_named) or has_model_answers(
        run
    )


def _is_same(one: ModelInfo, other: ModelInfo) -> bool:
    """Not every server says which model replied, and runs of earlier formats did not record it."""
    resolved = {one.resolved, other.resolved} - {""}
    return (one.name, one.precision) == (other.name, other.precision) and len(resolved) < 2


def _other_model(run: Run, other: ModelInfo) -> InputError:
    whose = "was answered by {}, not by {}" if has_model_answers(run) else "is for {}, not for {}"
    return InputError(
        f"The run {run.name!r} {whose.format(run.model, other)}. "
        "Choose that model, or start a run with another name."
    )


def cases_to_ask(
    run: Run, dataset: Dataset, retried: Collection[str] = UNSCORED, scorer: Scorer | None = None
) -> Iterator[tuple[Cell, Case]]:
    """The trials that are missing or have one of these statuses.

    They come graph by graph, so that a stopped run's methods are paired, and those that share a
    description come together, which suits a model's cache.
    """
    stored = stored_statuses(run)
    samples_of = defaultdict(list)
    for number, record in enumerate(dataset.samples):
        samples_of[record.graph].append(number)
    keys = [each.definition().description_key(each.settings) for each in run.variants]
    alike_together = sorted(range(len(keys)), key=lambda variant: keys.index(keys[variant]))
    groups = [
        [
            (n, variant)
            for n in samples
            if (n, variant) not in stored or stored[n, variant][0] in retried
        ]
        for samples in samples_of.values()
        for variant in alike_together
    ]
    # Failures go last, or prompts that always fail would end every resume before the rest.
    groups.sort(key=lambda group: max((stored[c][1] for c in group if c in stored), default=0))
    for group in groups:
        for sample, variant in group:
            layout = dataset.layout(sample, run.variants[variant])
            yield (sample, variant), Case(layout, scored_by(scorer, dataset.sample(sample)))


class Runner(Job[None]):
    """Answers what a run lacks, in the background. Refuses a busy run, or another model's."""

    def __init__(self, run: Run, model: Model, scorer: Scorer | None = None) -> None:
        check_own(run)
        check_scorer(run, scorer)
        check_abilities(run.settings, model)
        check_turn(run.store)
        if run.private and (left := run.unanswered) > VISITOR_TRIALS:  # as an import may
            raise InputError(
                f"In this shared app the model answers up to {VISITOR_TRIALS:,} trials of a "
                f"visitor's run, and this one lacks {left:,}."
            )
        check_model(refreshed(run), model)
        if (held := claim(run.store, run.id)) is None:
            raise InputError(f"The run {run.name!r} is already running.")
        self._held, self._run, self._model = held, refreshed(run), model
        self._answered_by = self._run.model if has_model_answers(run) else None
        if self._answered_by:
            self._model = model.in_precision(self._answered_by.precision)
        self._scorer = scorer
        self._failure = ""  # the latest message
        self._started, self._ended_trials = time.monotonic(), 0
        set_progress(run, stop_asked=False, problem="", activity="Starting", seconds_left=None)
        self._reporter = Thread(target=self._keep_in_touch, daemon=True)
        super().__init__(lambda _: self._work())

    def outcome(self) -> Run:
        """Wait for the end. The run's `problem` says why it came early, unless it was stopped."""
        self.wait()
        return replace(refreshed(self._run), problem=self.problem)

    def _work(self) -> Iterator[None]:
        self._reporter.start()
        with self._run.store.kept_open():
            self._answer(retried=UNSCORED)
            if self._failure:  # what failed by chance gets one more go
                self._answer(retried=["error"])
        if self._watch.stop.is_set():
            return
        lookup_grades(self._run)  # now, so that no page has to wait for it
        if self._failure:
            raise InputError(
                f"Some trials failed twice, and resuming retries them. {self._failure}"
            )
        yield None

    def _answer(self, retried: Collection[str]) -> None:
        """Stores each trial as it ends. Gives up when a model seems to answer nothing at all."""
        dataset, stop, batching = load_dataset(self._run), self._watch.stop, self._model.batching
        cases = takewhile(
            lambda _: not stop.is_set(), cases_to_ask(self._run, dataset, retried, self._scorer)
        )
        self._failure, failures, patience = "", 0, _FAILURES_IN_A_ROW
        # Visitors take turns at a model that answers in batches, so theirs are kept short.
        most = _VISITOR_BATCH if self._run.private and batching.by_description else None
        for ended in run_trials(self._model, cases, self._watch, most):
            trials = {cell: each for cell, each in ended.items() if each.attempt.note != STOPPED}
            asked = (each for each in trials.values() if each.layout.method.needs_model)
            answered = [each for each in asked if each.attempt.status not in UNSCORED]
            for trial in answered:
                self._keep_to(trial.record.model)
            self._save(trials)
            failed = [
                each.record.note for each in trials.values() if each.attempt.status == "error"
            ]
            self._failure = failed[-1] if failed else self._failure
            failures = 0 if answered else failures + len(failed)
            if answered and not batching.by_description:
                # A few prompts that upset a server may all fail before any other is answered.
                patience = max(patience, batching.questions)
            if failures >= patience and not stop.is_set():
                raise InputError(self._failure)

    def _save(self, trials: Mapping[Cell, Trial]) -> None:
        rows = []
        for cell, trial in trials.items():
            entry = trial.as_entry(trial_id(*cell, self._run.variants), *cell)
            rows.append(trial_rows(entry, trial.question.evidence, trial.layout.settings))
        self._ended_trials += sum(not row.failed for row in rows)
        seconds_left = None
        if self._ended_trials:
            pace = (time.monotonic() - self._started) / self._ended_trials
            seconds_left = pace * (self._run.unanswered - self._ended_trials)
        save_trials(self._run, rows, seconds_left)

    def _keep_to(self, model: ModelInfo) -> None:
        """A run belongs to the model that gives its first answer."""
        if self._answered_by is None:
            if model.name != self._run.model.name and _has_its_model(self._run):
                raise _other_model(self._run, model)
            self._answered_by = model
            set_progress(self._run, model=dump(model))
        elif not _is_same(model, self._answered_by):
            raise _other_model(refreshed(self._run), model)

    def _clean_up(self) -> None:
        super()._clean_up()
        with closing(self._held), suppress(InputError):  # the store itself may be the problem
            self._reporter.join()
            set_progress(self._run, problem=self.problem, activity="", seconds_left=None)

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
