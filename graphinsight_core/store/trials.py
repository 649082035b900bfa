"""A run's trials: their rows, with the figures that tables are split by, and reading them back."""

import zlib
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from sqlite3 import Connection
from statistics import fmean
from typing import Any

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
from graphinsight_core.store.runs import Run, read_remarks, refreshed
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
    """Store all of these trials or none, with the time that the run still needs."""
    with run.store.writing() as connection:
        insert_trials(connection, run.id, trials)
        connection.execute("UPDATE runs SET seconds_left = ? WHERE id = ?", (seconds_left, run.id))


def insert_trials(connection: Connection, run_id: int, trials: Sequence[TrialRows]) -> None:
    """A retry replaces a trial that had no answer. Storing an answered one again is an error."""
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
    found = list(entries(run, trial_ids, with_descriptions=False))
    samples = _records(run, "samples", SampleRecord, {entry.sample for entry in found})
    texts = {}
    for entry in found:
        sample, answer = samples[entry.sample], entry.trial.answer
        texts[entry.trial.id] = ShortTexts(
            entry.sample + 1 if sample.id is None else sample.id,
            storable(sample.query.text),
            storable(entry.trial.reply),
            sample.query.nodes,
            "" if answer is None else write_answer(restore_answer(answer)),
            write_answer(restore_answer(sample.truth)),
        )
    return texts


def load_entry(run: Run, trial_id: int) -> tuple[Dataset, Entry]:
    """A stored trial, with a data set of just its sample. Raises InputError for a bad id."""
    if not (found := list(entries(run, [trial_id]))):
        raise InputError(f"The run {run.name!r} has no trial {trial_id}.")
    (sample,) = _records(run, "samples", SampleRecord, [found[0].sample]).values()
    (graph,) = _records(run, "graphs", GraphRecord, [sample.graph]).values()
    return Dataset((graph,), (replace(sample, graph=0),)), found[0]


def load_dataset(run: Run) -> Dataset:
    graphs, samples = _records(run, "graphs", GraphRecord), _records(run, "samples", SampleRecord)
    return Dataset(tuple(graphs.values()), tuple(samples.values()))


def stored_statuses(run: Run) -> dict[tuple[int, int], Row]:
    """The status of each stored trial and when it was recorded, by its sample and its variant."""
    query = "SELECT sample, variant, status, recorded FROM trials WHERE run = ?"
    return {row[:2]: row[2:] for row in run.store.select(query, run.id)}


def has_model_answers(run: Run) -> bool:
    """Whether a model has answered for this run. A logged reply does not count."""
    asking = [n for n, each in enumerate(run.variants) if each.definition().needs_model]
    query = f"SELECT 1 FROM trials WHERE run = ? AND status NOT IN {UNSCORED} AND steps > 0"
    return bool(run.store.select(f"{query} {_among('variant', asking)} LIMIT 1", run.id))


def stored_lookups(run: Run) -> list[tuple[float, int]]:
    """The score and exact match of `lookup` on each question; empty until they are saved."""
    return run.store.select("SELECT score, exact FROM lookups WHERE run = ? ORDER BY id", run.id)


def save_lookups(run: Run, grades: Sequence[tuple[float, int]]) -> None:
    with run.store.writing() as connection:
        rows = ((number, *grade) for number, grade in enumerate(grades))
        insert_rows(connection, "REPLACE INTO lookups", run.id, rows)


def entries(
    run: Run, ids: Iterable[int] | None = None, *, with_descriptions: bool = True
) -> Iterator[Entry]:
    """The run's stored trials, or those with these ids, in the order of their ids."""

    @lru_cache(maxsize=128)  # many trials share a description and an order
    def shared(kind: Any, digest: bytes) -> Any:
        query = "SELECT body FROM texts WHERE run = ? AND hash = ?"
        return _unpack(kind, connection.execute(query, (run.id, digest)).fetchone()[0])

    overruled = read_remarks(run, "overruled")
    with run.store.reading() as connection:
        for sample, variant, record, described, ordered in connection.execute(
            "SELECT sample, variant, record, description, edge_order FROM trials"
            f" JOIN details USING (run, id) WHERE run = ? {_among('id', ids)} ORDER BY id",
            (run.id,),
        ):
            trial, order = _unpack(TrialRecord, record), shared(tuple[int, ...], ordered)
            if trial.status in UNSCORED:  # earlier releases stored 0 for one that was too long
                trial = replace(trial, score=None, exact=None)
            text = shared(str, described) if with_descriptions else ""
            yield Entry(sample, variant, trial, text, order, overruled.get(trial.id, ""))


def _records(run: Run, table: str, kind: type[T], ids: Iterable[int] | None = None) -> dict[int, T]:
    """The run's graphs or samples, or those with these ids."""
    query = f"SELECT id, record FROM {table} WHERE run = ? {_among('id', ids)} ORDER BY id"
    if not (rows := run.store.select(query, run.id)):
        refreshed(run)  # a run that has been deleted must not pass for an empty one
    return {number: _unpack(kind, body) for number, body in rows}


def _among(column: str, numbers: Iterable[int] | None) -> str:
    """An SQL condition on the column; none where `numbers` is None."""
    return "" if numbers is None else f"AND {column} IN ({','.join(str(int(n)) for n in numbers)})"


def _unpack(kind: type[T], body: bytes) -> T:
    try:
        return load(kind, zlib.decompress(body))
    except (zlib.error, ValueError) as error:
        raise InputError("A record in the store is damaged. Import the run anew.") from error
