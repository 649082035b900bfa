"""Answering a run's missing trials.

A runner speaks only through the store, so any page or process can follow it and stop it.
"""

from collections.abc import Sequence
from contextlib import closing, suppress
from dataclasses import replace
from threading import Thread
from time import perf_counter

from graphinsight_core.errors import InputError
from graphinsight_core.experiments.answering import STOPPED
from graphinsight_core.experiments.runs.batches import (
    Job,
    failures_last,
    jobs,
    missing_groups,
    take,
)
from graphinsight_core.experiments.runs.catalogue import Run, refreshed
from graphinsight_core.experiments.runs.claims import claim
from graphinsight_core.experiments.runs.estimates import pace_key
from graphinsight_core.experiments.runs.reading import load_dataset
from graphinsight_core.experiments.runs.recording import public_model, public_note, record_trial
from graphinsight_core.experiments.runs.records import dump
from graphinsight_core.experiments.runs.rows import storable, trial_rows
from graphinsight_core.experiments.runs.writing import insert_trials
from graphinsight_core.experiments.trials import Trial, run_trials
from graphinsight_core.models.protocol import Model, ModelInfo, Watch
from graphinsight_core.models.server import ServerModel

# Batches start small, so that a dead server costs little, and grow until they keep a server busy.
_FIRST_BATCH = 8
_QUICK_SECONDS = 1.0
_FAILURES_IN_A_ROW = 8
_POLL_SECONDS = 0.3


def answer_run(run: Run, model: Model) -> Run:
    """Answer what a run lacks and wait for it. `problem` on the result says why it ended early."""
    return Runner(run, model).outcome()


def ask_to_stop(run: Run) -> None:
    """Reaches the run's runner in any process."""
    _update(run, stop_asked=True)


def check_model(run: Run, model: Model) -> None:
    """Raises InputError if this model is known not to be the one that gave the run's answers."""
    # A server names its model only when asked; if it is down, the first batch will say so.
    known = not isinstance(model, ServerModel) or bool(model.check().models)
    if known and run.done and public_model(model.info).name != run.model.name:
        raise _other_model(run, public_model(model.info))


def _other_model(run: Run, other: ModelInfo) -> InputError:
    return InputError(
        f"The run {run.name!r} was answered by {run.model}, not by {other}. "
        "Choose that model, or start a run with another name."
    )


def _update(run: Run, **values: object) -> None:
    columns = ", ".join(f"{name} = ?" for name in values)
    with run.store.writing() as connection:
        connection.execute(f"UPDATE runs SET {columns} WHERE id = ?", (*values.values(), run.id))


class Runner:
    """Starts at once, in the background. Raises InputError for a busy run or another model's."""

    def __init__(self, run: Run, model: Model, concurrency: int = 32) -> None:
        check_model(refreshed(run), model)
        if (held := claim(run.store, run.id)) is None:
            raise InputError(f"The run {run.name!r} is already running.")
        self._held, self._run, self._model = held, refreshed(run), model
        self._pinned = self._run.model if self._run.done else None
        self._busy_batch = 2 * concurrency
        self._activity, self._problem = "Starting", ""
        self._failures, self._failure = 0, ""  # how many in a row, and the latest message
        self._watch = Watch(self._on_text, self._on_progress)
        _update(run, stop_asked=False, problem="", activity=self._activity)
        self._thread = Thread(target=self._work, daemon=True)
        self._thread.start()

    def stop(self) -> None:
        self._watch.stop.set()

    def wait(self, seconds: float | None = None) -> bool:
        """Whether it has ended."""
        self._thread.join(seconds)
        return not self._thread.is_alive()

    def outcome(self) -> Run:
        """Wait for the end. The run's `problem` says why it came early, unless it was stopped."""
        self.wait()
        return replace(refreshed(self._run), problem=self._problem)

    def _work(self) -> None:
        liaison = Thread(target=self._keep_in_touch, daemon=True)
        liaison.start()
        with closing(self._held):
            try:
                self._answer_all()
            except InputError as error:
                self._problem = str(error)
            except Exception as error:
                self._problem = f"The run ended on an unexpected error ({error!r}). Resume it."
                raise
            finally:
                self.stop()
                liaison.join()
                with suppress(InputError):  # the store itself may be the problem
                    _update(self._run, problem=storable(self._problem), activity="")

    def _keep_in_touch(self) -> None:
        told, run = self._activity, self._run
        while not self._watch.stop.wait(_POLL_SECONDS):
            with suppress(InputError):  # a store that fails is reported when trials are saved
                if told != self._activity:
                    _update(run, activity=(told := self._activity))
                with run.store.reading() as connection:
                    query = "SELECT 1 FROM runs WHERE id = ? AND NOT stop_asked"
                    if not connection.execute(query, (run.id,)).fetchone():
                        self.stop()

    def _on_text(self, index: int, text: str) -> None:
        self._activity = "Answering"

    def _on_progress(self, activity: str, share: float | None) -> None:
        activity = storable(public_note(activity, self._model.info))
        self._activity = activity if share is None else f"{activity} {share:.0%}"

    def _answer_all(self) -> None:
        """What failed by chance gets one more go at the end."""
        # While one connection stays open, closing another does not copy the log into the file.
        with self._run.store.connect() as kept_open:
            kept_open.execute("PRAGMA schema_version")
            self._pass()
            failed_again = self._pass()
        if failed_again and not self._watch.stop.is_set():
            raise InputError(
                f"Some trials failed twice, and resuming retries them. {self._failure}"
            )

    def _pass(self) -> bool:
        """Whether any trial failed."""
        run, self._failure = self._run, ""
        if self._watch.stop.is_set() or refreshed(run).finished:
            return False
        with run.store.reading() as connection:
            dataset = load_dataset(connection, run)
            query = "SELECT id, status = 'error', recorded FROM trials WHERE run = ?"
            stored = connection.execute(query, (run.id,)).fetchall()
        scored = {number for number, failed, _ in stored if not failed}
        failed_at = {number: when for number, failed, when in stored if failed}
        groups = failures_last(run, missing_groups(run, dataset, scored), failed_at)
        _update(run, work_left=sum(group.work for group in groups), pace_key=pace_key(self._model))
        on_server = isinstance(self._model, ServerModel)
        queue, size = jobs(run, dataset, groups), _FIRST_BATCH if on_server else self._busy_batch
        warm = False  # the first batch may have had to fetch and load the model
        while not self._watch.stop.is_set() and (
            batch := take(queue, size, across_groups=on_server)
        ):
            seconds = self._answer(batch, timed=warm)
            quick = on_server and seconds < _QUICK_SECONDS
            warm, size = True, min(2 * size, self._busy_batch * (4 if quick else 1))
        return bool(self._failure)

    def _answer(self, batch: Sequence[Job], *, timed: bool) -> float:
        started, scored = perf_counter(), 0
        for ended in run_trials(self._model, [job.case for job in batch], self._watch):
            kept = [
                (batch[n], trial) for n, trial in ended.items() if trial.attempt.note != STOPPED
            ]
            scored += self._save(kept)
        seconds = perf_counter() - started
        if timed and scored == len(batch):
            with self._run.store.writing() as connection:
                connection.execute(
                    "UPDATE runs SET timed_work = timed_work + ?, timed_seconds = timed_seconds + ?"
                    " WHERE id = ?",
                    (sum(job.work for job in batch), seconds, self._run.id),
                )
        self._failures = 0 if scored else self._failures + len(batch)
        if self._failures >= _FAILURES_IN_A_ROW and not self._watch.stop.is_set():
            raise InputError(self._failure)
        return seconds

    def _save(self, ended: Sequence[tuple[Job, Trial]]) -> int:
        """Returns how many were scored."""
        rows, work = [], 0.0
        for job, trial in ended:
            entry = record_trial(job.trial_id, trial)
            rows.append(trial_rows(entry, trial.question.evidence, trial.layout.settings))
            if entry.trial.status == "error":
                self._failure = entry.trial.note
            else:
                self._pin(entry.trial.model)
                work += job.work
        with self._run.store.writing() as connection:
            insert_trials(connection, self._run.id, rows)
            query = "UPDATE runs SET work_left = max(0, work_left - ?) WHERE id = ?"
            connection.execute(query, (work, self._run.id))
        return sum(row.scored for row in rows)

    def _pin(self, model: ModelInfo) -> None:
        """A run belongs to the model that gives its first answer."""
        if self._pinned is None:
            self._pinned = model
            _update(self._run, model=dump(model), pace_key=pace_key(self._model))
        elif (model.name, model.precision) != (self._pinned.name, self._pinned.precision):
            raise _other_model(refreshed(self._run), model)
