"""Getting a run's graphs, questions and trials back. No model is needed."""

import zlib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache, partial
from sqlite3 import Connection

from graphinsight_core.errors import InputError
from graphinsight_core.experiments.runs.catalogue import Run
from graphinsight_core.experiments.runs.graphsqa import Dataset
from graphinsight_core.experiments.runs.recording import (
    restore_answer,
    restore_graph,
    restore_question,
    restore_trial,
)
from graphinsight_core.experiments.runs.records import (
    Entry,
    GraphRecord,
    QuestionRecord,
    T,
    TrialRecord,
    load,
)
from graphinsight_core.experiments.trials import Trial
from graphinsight_core.tasks.answers import write_answer


@dataclass(frozen=True)
class ShortTexts:
    nodes: tuple[str, ...]  # those asked about
    answer: str  # empty where none could be read
    truth: str


def load_trial(run: Run, trial_id: int) -> Trial:
    """A trial with its prompts, replies and grade as recorded. Raises InputError for a bad id."""
    question_id, variant = divmod(int(trial_id), len(run.variants))
    with run.store.reading() as connection:
        entry = (
            next(entries(connection, run, int(trial_id)), None) if _fits(run, trial_id) else None
        )
        if entry is None:
            raise InputError(f"The run {run.name!r} has no trial {trial_id}.")
        question = _record(connection, run, "questions", question_id, QuestionRecord)
        graph = restore_graph(_record(connection, run, "graphs", question.graph, GraphRecord))
    return restore_trial(graph, restore_question(graph, question), run.variants[variant], entry)


def short_texts(run: Run, trial_ids: Iterable[int]) -> dict[int, ShortTexts]:
    """The nodes, answer and truth of each of these stored trials, as `write_answer` words them.

    A thousand take about a tenth of a second, so ask only for those on show.
    """
    texts = {}
    with run.store.reading() as connection:
        for trial_id in map(int, trial_ids):
            question_id = trial_id // len(run.variants)
            question = _record(connection, run, "questions", question_id, QuestionRecord)
            answer = _record(connection, run, "details", trial_id, TrialRecord).answer
            texts[trial_id] = ShortTexts(
                question.query.nodes,
                "" if answer is None else write_answer(restore_answer(answer)),
                write_answer(restore_answer(question.truth)),
            )
    return texts


def load_dataset(connection: Connection, run: Run) -> Dataset:
    def every(table: str, kind: type[T]) -> tuple[T, ...]:
        query = f"SELECT record FROM {table} WHERE run = ? ORDER BY id"
        return tuple(_unpack(kind, body) for (body,) in connection.execute(query, (run.id,)))

    return Dataset(every("graphs", GraphRecord), every("questions", QuestionRecord))


def entries(connection: Connection, run: Run, only: int | None = None) -> Iterator[Entry]:
    """The run's stored trials in the order of their ids, or the one with the id `only`."""
    description = lru_cache(maxsize=64)(partial(_text, connection, run, str))
    order = lru_cache(maxsize=64)(partial(_text, connection, run, tuple[int, ...]))
    first, last = (0, run.total) if only is None else (only, only)
    for record, described, ordered in connection.execute(
        "SELECT record, description, edge_order FROM details"
        " WHERE run = ? AND id BETWEEN ? AND ? ORDER BY id",
        (run.id, first, last),
    ):
        yield Entry(_unpack(TrialRecord, record), description(described), order(ordered))


def _fits(run: Run, trial_id: int) -> bool:
    return 0 <= trial_id < run.total


def _text(connection: Connection, run: Run, kind: type[T], digest: bytes) -> T:
    query = "SELECT body FROM texts WHERE run = ? AND hash = ?"
    return _unpack(kind, connection.execute(query, (run.id, digest)).fetchone()[0])


def _record(connection: Connection, run: Run, table: str, number: int, kind: type[T]) -> T:
    query = f"SELECT record FROM {table} WHERE run = ? AND id = ?"
    if (row := connection.execute(query, (run.id, number)).fetchone()) is None:
        raise InputError(f"The run {run.name!r} has no such trial; it may have been deleted.")
    return _unpack(kind, row[0])


def _unpack(kind: type[T], body: bytes) -> T:
    try:
        return load(kind, zlib.decompress(body))
    except (zlib.error, ValueError) as error:
        raise InputError("A record in the store is damaged. Import the run anew.") from error
