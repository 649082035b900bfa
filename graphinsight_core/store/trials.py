"""A run's trials: their rows, with the figures that tables are split by, and reading them back."""

import zlib
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache, partial
from sqlite3 import Connection
from statistics import fmean

from graphinsight_core.errors import UNSCORED, InputError
from graphinsight_core.methods.placement import Regions
from graphinsight_core.methods.settings import MethodSettings
from graphinsight_core.store.database import Row, insert_rows, pack, pack_shared, storable
from graphinsight_core.store.records import (
    Dataset,
    Entry,
    GraphRecord,
    SampleRecord,
    T,
    TrialRecord,
    load,
    restore_answer,
)
from graphinsight_core.store.runs import Run, read_remarks
from graphinsight_core.tasks.answers import write_answer

_regions = lru_cache(maxsize=64)(Regions.of)


@dataclass(frozen=True, slots=True)
class TrialRows:
    id: int
    failed: bool
    figures: Row
    details: Row
    texts: tuple[tuple[bytes, bytes], ...]  # each hash with its text


def trial_rows(entry: Entry, evidence: Sequence[int], settings: MethodSettings) -> TrialRows:
    trial = entry.trial
    retrieved = {edge for step in trial.steps for edge in step.retrieved_edges}
    figures = (
        *(trial.status, trial.score, trial.exact, trial.answer_retrieved),
        len(retrieved.intersection(evidence)) / len(evidence) if evidence else None,
        *evidence_place(evidence, entry.order, settings),
        *(trial.tokens("prompt"), trial.tokens("cached"), trial.tokens("reply")),
        *(trial.calls, trial.recorded, entry.sample, entry.variant, trial.restated),
    )
    texts = (pack_shared(entry.description), pack_shared(entry.order))
    details = (texts[0][0], texts[1][0], pack(trial))
    return TrialRows(trial.id, trial.status == "error", figures, details, texts)


def evidence_place(
    evidence: Sequence[int], order: tuple[int, ...], settings: MethodSettings
) -> tuple[float | None, str | None]:
    """The evidence's mean position, from 0 to 1, and its region or "spread"."""
    if not evidence:
        return None, None
    wanted = set(evidence)
    positions = [position for position, edge in enumerate(order) if edge in wanted]
    regions = _regions(len(order), settings)
    first, last = regions.at(positions[0]), regions.at(positions[-1])
    return (fmean(positions) + 0.5) / len(order), first if first == last else "spread"


def save_trials(run: Run, trials: Sequence[TrialRows], seconds_left: float | None) -> None:
    """Stores them all or none."""
    with run.store.writing() as connection:
        insert_trials(connection, run.id, trials)
        connection.execute("UPDATE runs SET seconds_left = ? WHERE id = ?", (seconds_left, run.id))


def insert_trials(connection: Connection, run_id: int, trials: Sequence[TrialRows]) -> None:
    """An unanswered trial gives way to its retry. Writing an answered one again raises an error."""
    remove = "DELETE FROM trials WHERE run = ? AND id = ? AND status = ?"
    connection.executemany(remove, ((run_id, trial.id, "error") for trial in trials))
    retried = connection.executemany(remove, ((run_id, trial.id, "too_long") for trial in trials))
    texts = dict(text for trial in trials for text in trial.texts)
    insert_rows(connection, "INSERT OR IGNORE INTO texts", run_id, texts.items())
    insert_rows(connection, "INSERT INTO trials", run_id, ((t.id, *t.figures) for t in trials))
    insert_rows(connection, "REPLACE INTO details", run_id, ((t.id, *t.details) for t in trials))
    connection.execute(
        "UPDATE runs SET done = done + ?, revision = revision + 1 WHERE id = ?",
        (sum(not trial.failed for trial in trials) - retried.rowcount, run_id),
    )


@dataclass(frozen=True)
class ShortTexts:
    sample: str | int  # its name
    question: str
    reply: str
    nodes: tuple[str, ...]  # those asked about
    answer: str  # empty where none could be read
    truth: str


def short_texts(run: Run, trial_ids: Iterable[int]) -> dict[int, ShortTexts]:
    """The nodes, answer and truth of each of these stored trials, as `write_answer` words them.

    A thousand take about a tenth of a second, so ask only for those on show.
    """
    texts = {}
    with run.store.reading() as connection:
        for entry in read_entries(connection, run, trial_ids, with_descriptions=False):
            sample = _record(connection, run, "samples", entry.sample, SampleRecord)
            answer = entry.trial.answer
            texts[entry.trial.id] = ShortTexts(
                entry.sample + 1 if sample.id is None else sample.id,
                storable(sample.query.text),
                storable(entry.trial.reply),
                sample.query.nodes,
                "" if answer is None else write_answer(restore_answer(answer)),
                write_answer(restore_answer(sample.truth)),
            )
    return texts


def load_entry(run: Run, trial_id: int) -> tuple[GraphRecord, SampleRecord, Entry]:
    """Raises InputError for a bad id."""
    with run.store.reading() as connection:
        found = read_entries(connection, run, [trial_id] if 0 <= trial_id < run.total else [])
        if (entry := next(found, None)) is None:
            raise InputError(f"The run {run.name!r} has no trial {trial_id}.")
        sample = _record(connection, run, "samples", entry.sample, SampleRecord)
        return _record(connection, run, "graphs", sample.graph, GraphRecord), sample, entry


def load_dataset(run: Run) -> Dataset:
    def every(table: str, kind: type[T]) -> tuple[T, ...]:
        query = f"SELECT record FROM {table} WHERE run = ? ORDER BY id"
        return tuple(_unpack(kind, body) for (body,) in connection.execute(query, (run.id,)))

    with run.store.reading() as connection:
        return Dataset(every("graphs", GraphRecord), every("samples", SampleRecord))


def stored_statuses(run: Run) -> dict[tuple[int, int], tuple[str, int]]:
    """The status of each stored trial and when it was recorded, by its sample and its variant."""
    query = "SELECT sample, variant, status, recorded FROM trials WHERE run = ?"
    with run.store.reading() as connection:
        return {row[:2]: row[2:] for row in connection.execute(query, (run.id,))}


def has_model_answers(run: Run) -> bool:
    """Whether a model has answered for this run. A logged reply does not count."""
    asking = [str(n) for n, each in enumerate(run.variants) if each.definition().needs_model]
    query = f"""
        SELECT 1 FROM trials WHERE run = ? AND status NOT IN {UNSCORED} AND steps > 0
        AND variant IN ({", ".join(asking)}) LIMIT 1"""
    with run.store.reading() as connection:
        return bool(connection.execute(query, (run.id,)).fetchone())


def stored_lookups(run: Run) -> list[tuple[float, int]]:
    """The score and exact match of `lookup` on each question; empty until they are saved."""
    query = "SELECT score, exact FROM lookups WHERE run = ? ORDER BY id"
    with run.store.reading() as connection:
        return connection.execute(query, (run.id,)).fetchall()


def save_lookups(run: Run, grades: Sequence[tuple[float, int]]) -> None:
    with run.store.writing() as connection:
        rows = ((number, *grade) for number, grade in enumerate(grades))
        insert_rows(connection, "REPLACE INTO lookups", run.id, rows)


def entries(
    run: Run, ids: Iterable[int] | None = None, *, with_descriptions: bool = True
) -> Iterator[Entry]:
    """The run's stored trials, or those with these ids, in the order of their ids."""
    with run.store.reading() as connection:
        yield from read_entries(connection, run, ids, with_descriptions=with_descriptions)


def read_entries(
    connection: Connection,
    run: Run,
    ids: Iterable[int] | None = None,
    *,
    with_descriptions: bool = True,
) -> Iterator[Entry]:
    description = lru_cache(maxsize=64)(partial(_text, connection, run, str))
    order = lru_cache(maxsize=64)(partial(_text, connection, run, tuple[int, ...]))
    overruled = read_remarks(run, "overruled")
    chosen = "" if ids is None else f"AND id IN ({', '.join(str(int(each)) for each in ids)})"
    for sample, variant, record, described, ordered in connection.execute(
        "SELECT sample, variant, record, description, edge_order FROM trials"
        f" JOIN details USING (run, id) WHERE run = ? {chosen} ORDER BY id",
        (run.id,),
    ):
        trial = _unpack(TrialRecord, record)
        if trial.status in UNSCORED:  # earlier releases stored 0 for one that was too long
            trial = replace(trial, score=None, exact=None)
        text = description(described) if with_descriptions else ""
        yield Entry(sample, variant, trial, text, order(ordered), overruled.get(trial.id, ""))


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
