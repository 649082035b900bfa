"""A run's trials: their rows, with the figures that tables are split by, and reading them back."""

import zlib
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache, partial
from sqlite3 import Connection
from statistics import fmean

from graphinsight_core.errors import InputError
from graphinsight_core.methods.placement import Regions
from graphinsight_core.methods.settings import MethodSettings
from graphinsight_core.records.format import (
    UNSCORED,
    Dataset,
    Entry,
    GraphRecord,
    QuestionRecord,
    T,
    TrialRecord,
    call_count,
    load,
    restore_answer,
    token_count,
)
from graphinsight_core.store.database import Row, insert_rows, pack, pack_shared
from graphinsight_core.store.runs import Run, cached_by_run
from graphinsight_core.tasks.answers import write_answer

_regions = lru_cache(maxsize=64)(Regions.of)


@dataclass(frozen=True, slots=True)
class TrialRows:
    id: int
    scored: bool
    figures: Row
    details: Row
    texts: tuple[tuple[bytes, bytes], ...]  # each hash with its text


def trial_rows(entry: Entry, evidence: Sequence[int], settings: MethodSettings) -> TrialRows:
    trial = entry.trial
    retrieved = {edge for step in trial.steps for edge in step.retrieved_edges}
    figures = (
        *(trial.status, trial.score, trial.exact, trial.answer_retrieved),
        len(retrieved.intersection(evidence)) / len(evidence) if evidence else None,
        *_standing(evidence, entry.order, settings),
        *(token_count(trial, kind) for kind in ("prompt", "cached", "reply")),
        *(call_count(trial), trial.recorded),
    )
    texts = (pack_shared(entry.description), pack_shared(entry.order))
    details = (texts[0][0], texts[1][0], pack(trial))
    return TrialRows(trial.id, trial.status != "error", figures, details, texts)


def _standing(
    evidence: Sequence[int], order: tuple[int, ...], settings: MethodSettings
) -> tuple[float | None, str | None]:
    if not evidence:
        return None, None
    wanted = set(evidence)
    positions = [position for position, edge in enumerate(order) if edge in wanted]
    regions = _regions(len(order), settings)
    first, last = regions.at(positions[0]), regions.at(positions[-1])
    return (fmean(positions) + 0.5) / len(order), first if first == last else "spread"


def save_trials(run: Run, trials: Sequence[TrialRows], work: float) -> None:
    """Stores them all or none, and takes their work off what the run has left."""
    with run.store.writing() as connection:
        insert_trials(connection, run.id, trials)
        query = "UPDATE runs SET work_left = max(0, work_left - ?) WHERE id = ?"
        connection.execute(query, (work, run.id))


def insert_trials(connection: Connection, run_id: int, trials: Sequence[TrialRows]) -> None:
    """A failed trial gives way to its retry. A scored one is never written twice: that raises."""
    connection.executemany(
        "DELETE FROM trials WHERE run = ? AND id = ? AND status = 'error'",
        ((run_id, trial.id) for trial in trials),
    )
    texts = dict(text for trial in trials for text in trial.texts)
    insert_rows(connection, "INSERT OR IGNORE INTO texts", run_id, texts.items())
    insert_rows(connection, "INSERT INTO trials", run_id, ((t.id, *t.figures) for t in trials))
    insert_rows(connection, "REPLACE INTO details", run_id, ((t.id, *t.details) for t in trials))
    connection.execute(
        "UPDATE runs SET done = done + ?, revision = revision + 1 WHERE id = ?",
        (sum(trial.scored for trial in trials), run_id),
    )


@dataclass(frozen=True)
class ShortTexts:
    nodes: tuple[str, ...]  # those asked about
    answer: str  # empty where none could be read
    truth: str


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


def load_entry(run: Run, trial_id: int) -> tuple[GraphRecord, QuestionRecord, Entry]:
    """Raises InputError for a bad id."""
    with run.store.reading() as connection:
        found = read_entries(connection, run, trial_id) if 0 <= trial_id < run.total else iter(())
        if (entry := next(found, None)) is None:
            raise InputError(f"The run {run.name!r} has no trial {trial_id}.")
        number = trial_id // len(run.variants)
        question = _record(connection, run, "questions", number, QuestionRecord)
        return _record(connection, run, "graphs", question.graph, GraphRecord), question, entry


def load_dataset(run: Run) -> Dataset:
    def every(table: str, kind: type[T]) -> tuple[T, ...]:
        query = f"SELECT record FROM {table} WHERE run = ? ORDER BY id"
        return tuple(_unpack(kind, body) for (body,) in connection.execute(query, (run.id,)))

    with run.store.reading() as connection:
        return Dataset(every("graphs", GraphRecord), every("questions", QuestionRecord))


def stored_outcomes(run: Run) -> tuple[set[int], dict[int, int]]:
    """The ids of the trials that are scored, and when each of those that failed did so."""
    query = "SELECT id, status = 'error', recorded FROM trials WHERE run = ?"
    with run.store.reading() as connection:
        rows = connection.execute(query, (run.id,)).fetchall()
    return {n for n, failed, _ in rows if not failed}, {n: at for n, failed, at in rows if failed}


def has_model_answers(run: Run) -> bool:
    query = "SELECT 1 FROM trials WHERE run = ? AND status != 'error' AND steps > 0 LIMIT 1"
    with run.store.reading() as connection:
        return bool(connection.execute(query, (run.id,)).fetchone())


@cached_by_run(4)
def exact_by_variant(run: Run) -> dict[int, float]:
    """Each variant's share of right answers, on the questions that all of them have scored."""
    query = """
        SELECT id % :count, avg(exact) FROM trials WHERE run = :run AND id / :count NOT IN
            (SELECT id / :count FROM trials WHERE run = :run AND status IN ('too_long', 'error'))
        GROUP BY 1"""
    with run.store.reading() as connection:
        return dict(connection.execute(query, {"count": len(run.variants), "run": run.id}))


def stored_lookups(run: Run) -> list[tuple[float, int]]:
    """The score and exact match of `lookup` on each question; empty until they are saved."""
    query = "SELECT score, exact FROM lookups WHERE run = ? ORDER BY id"
    with run.store.reading() as connection:
        return connection.execute(query, (run.id,)).fetchall()


def save_lookups(run: Run, grades: Sequence[tuple[float, int]]) -> None:
    with run.store.writing() as connection:
        rows = ((number, *grade) for number, grade in enumerate(grades))
        insert_rows(connection, "REPLACE INTO lookups", run.id, rows)


def entries(run: Run) -> Iterator[Entry]:
    with run.store.reading() as connection:
        yield from read_entries(connection, run)


def read_entries(connection: Connection, run: Run, only: int | None = None) -> Iterator[Entry]:
    """The run's stored trials in the order of their ids, or the one with the id `only`."""
    description = lru_cache(maxsize=64)(partial(_text, connection, run, str))
    order = lru_cache(maxsize=64)(partial(_text, connection, run, tuple[int, ...]))
    first, last = (0, run.total) if only is None else (only, only)
    for record, described, ordered in connection.execute(
        "SELECT record, description, edge_order FROM details"
        " WHERE run = ? AND id BETWEEN ? AND ? ORDER BY id",
        (run.id, first, last),
    ):
        trial = _unpack(TrialRecord, record)
        if trial.status in UNSCORED:  # earlier releases stored 0 for one that was too long
            trial = replace(trial, score=None, exact=None)
        yield Entry(trial, description(described), order(ordered))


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
