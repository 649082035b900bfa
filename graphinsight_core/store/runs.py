"""The runs in a store: finding, adding and deleting them, and how far each has come."""

import hashlib
import sqlite3
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from contextlib import closing
from dataclasses import dataclass, fields
from datetime import UTC, datetime
from itertools import count
from sqlite3 import Connection
from threading import Condition
from typing import Any, TypeVar

from cachetools import LRUCache, cached

from graphinsight_core.errors import InputError
from graphinsight_core.locations import RECORDINGS
from graphinsight_core.models.protocol import ModelInfo
from graphinsight_core.run_settings import MAX_NAME, Heading, RunSettings, Variant
from graphinsight_core.store.database import (
    Row,
    Store,
    claim,
    claim_file,
    insert_rows,
    is_claimed,
    pack,
    pack_shared,
    storable,
)
from graphinsight_core.store.records import Dataset, SampleRecord, dump, load, restore_answer
from graphinsight_core.tasks.answers import grade_answer

SHIPPED = "shipped "  # starts the owner of a recording that came with the app
# A set is seldom the answer twice, so trying more than the commonest costs time and gains little.
_CONSTANT_SETS, _CONSTANT_VALUES = 20, 300
_FEWEST_CONSTANTS, _MOST_CONSTANT_GRADES = 5, 200_000  # so that a long log is stored quickly
# What each visitor to a shared app may have. An import costs no model time, so it may be bigger.
VISITOR_RUNS, VISITOR_TRIALS, VISITOR_IMPORTED_TRIALS, VISITOR_DAYS = 10, 2000, 20_000, 7
DatasetRows = dict[str, list[Row]]  # by the name of their table
T = TypeVar("T")


@dataclass(frozen=True)
class Run:
    """A run as it stood when it was listed; `refreshed(run)` gives it as it stands now."""

    store: Store
    id: int
    name: str
    created: datetime  # in the local time zone
    imported: bool
    private: bool  # shown to the store's visitor alone
    shipped: bool  # a recording that came with the app
    settings: RunSettings
    variants: tuple[Variant, ...]
    model: ModelInfo
    total: int
    done: int  # the trials that were answered or too long
    too_long: int
    failed: int  # the trials of status `error`
    revision: int  # grows whenever trials are stored
    running: bool
    activity: str  # what its runner is doing
    problem: str  # why it last ended early, unless it was stopped
    seconds_left: float | None  # at its runner's pace so far
    expires: datetime | None = None  # when a visitor's run is removed

    @property
    def is_own(self) -> bool:
        """Whether whoever looks at it may answer, stop and delete it."""
        return self.private or not self.store.visitor

    @property
    def heading(self) -> Heading:
        created = self.created.timestamp()
        return Heading(self.name, created, self.model, self.settings, self.variants)

    @property
    def finished(self) -> bool:
        return self.done == self.total

    @property
    def unanswered(self) -> int:
        """How many trials a resume would ask. A model may come back with a longer context."""
        return self.total - self.done + self.too_long

    @property
    def state(self) -> str:
        if self.running and self.unanswered:
            return "running"
        return "finished" if self.finished else "failed" if self.problem else "stopped"


def check_own(run: Run) -> None:
    if not run.is_own:
        raise InputError(
            f"The run {run.name!r} belongs to whoever runs this app, so visitors can only read it."
        )


def read_remarks(run: Run, column: str) -> dict[int, Any]:
    """A column of the remarks, by trial id. A visitor's own, even empty, hides a shared one."""
    found = run.store.select(
        f"SELECT id, {column}, 0 AS is_own FROM remarks WHERE run = ? AND {column} != ''"
        f" UNION ALL SELECT id, {column}, 1 FROM visitor_remarks"
        f" WHERE run = ? AND visitor = ? AND {column} IS NOT NULL ORDER BY is_own",
        *(run.id, run.id, run.store.visitor),
    )
    latest = {number: text for number, text, _ in found}
    return {number: text for number, text in latest.items() if text}


def cached_by_run(most: int) -> Callable[[Callable[[Run], T]], Callable[[Run], T]]:
    """Keeps what is worked out from a run's trials until they or their grades change.

    All visitors share it, and those who come while it is being worked out wait for that.
    """

    def version(run: Run) -> tuple[object, ...]:
        grades = frozenset(read_remarks(run, "overruled").items())
        return run.store.home, run.id, run.name, run.created, run.revision, grades

    return cached(LRUCache(most), key=version, condition=Condition())


def list_runs(store: Store, *, curves: bool | None = None) -> list[Run]:
    """The runs that the store's visitor may see, newest first, each name once.

    `curves` keeps only those that give a curve, or only the others. Recordings are not listed.
    """
    visible = _select(store, "owner IN ('', ?)", store.visitor)
    runs = [run for run in visible if curves in (None, run.settings.source.gives_curve)]
    own = {run.name for run in runs if run.private}
    return [run for run in runs if run.private or run.name not in own]


def find_run(store: Store, name: str) -> Run | None:
    """The run of this name that the store's visitor may see, if there is one."""
    if not name.isprintable():
        return None
    found = _select(store, "owner IN ('', ?) AND name = ?", store.visitor, name)
    return max(found, key=lambda run: run.private, default=None)


def get_run(store: Store, name: str, *, suggested: Sequence[str] = ()) -> Run:
    """The run of this name. If there is none, the error lists the newest and `suggested`."""
    if run := find_run(store, name):
        return run
    names = ", ".join([*(run.name for run in list_runs(store)[:12]), *suggested])
    raise InputError(
        f"No run is called {name!r}" + (f": {names}." if names else "; none is stored.")
    )


def owned_by(store: Store, owner: str) -> Run | None:
    return next(iter(_select(store, "owner = ?", owner)), None)


def refreshed(run: Run) -> Run:
    """The run as it stands now. Raises InputError if it has been deleted."""
    if found := _select(run.store, "id = ?", run.id):
        return found[0]
    raise InputError(f"The run {run.name!r} has been deleted.")


def free_name(store: Store, wanted: str) -> str:
    """`wanted`, or the first of wanted-2, wanted-3 and so on that no run or recording has."""
    rows = store.select("SELECT name FROM runs WHERE owner IN ('', ?)", store.visitor)
    taken = {name for (name,) in rows} | shipped_names()
    numbered = (f"{wanted[: MAX_NAME - 6]}-{number}" for number in count(2))
    return next(name for name in numbered if name not in taken) if wanted in taken else wanted


def shipped_names() -> set[str]:
    return {file.name.partition(".jsonl")[0] for file in RECORDINGS.glob("*.jsonl.gz")}


def delete_run(run: Run) -> None:
    check_own(run)
    if (held := claim(run.store, run.id)) is None:
        raise InputError(f"The run {run.name!r} is running. Stop it first.")
    with closing(held), run.store.writing() as connection:
        connection.execute("PRAGMA secure_delete = ON")  # it may hold someone's own graph
        connection.execute("DELETE FROM runs WHERE id = ?", (run.id,))
    claim_file(run.store, run.id).unlink(missing_ok=True)


def remove_expired(store: Store) -> None:
    """Delete the visitors' runs whose date has passed. One under way goes once it has ended."""
    for run in _select(store, "expires < ?", time.time()):
        if not run.running:
            delete_run(run)


def check_room(store: Store, trials: int, most: int) -> None:
    """Raises InputError if the store's visitor may not have another run, of this size."""
    if store.visitor and trials > most:
        raise InputError(
            f"In this shared app a visitor's run holds up to {most:,} trials, and this one has "
            f"{trials:,}."
        )
    if store.visitor and sum(run.private for run in list_runs(store)) >= VISITOR_RUNS:
        raise InputError(
            f"In this shared app a visitor keeps up to {VISITOR_RUNS} runs. Delete one of yours, "
            "under Details."
        )


def add_run(store: Store, heading: Heading, dataset: Dataset) -> None:
    """Store a new run, unless someone else has taken its name in the meantime."""
    rows = dataset_rows(dataset)
    with store.writing() as connection:
        if free_name(store, heading.name) == heading.name:
            insert_run(connection, heading, rows, owner=store.visitor, imported=False)


def insert_run(
    connection: Connection, heading: Heading, rows: DatasetRows, *, owner: str, imported: bool
) -> int:
    described = map(dump, (heading.settings, heading.variants, heading.model))
    total = len(rows["samples"]) * len(heading.variants)
    expires = time.time() + VISITOR_DAYS * 86_400 if _is_visitor(owner) else None
    run_id = connection.execute(
        "INSERT INTO runs (name, owner, created, imported, settings, variants, model, total,"
        " expires) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)",
        (heading.name, owner, heading.created, imported, *described, total, expires),
    ).lastrowid
    assert run_id is not None
    for table in rows:
        insert_rows(connection, f"INSERT INTO {table}", run_id, rows[table])
    return run_id


def dataset_rows(dataset: Dataset) -> DatasetRows:
    """They take a while to make, so that is done before the store is locked for writing."""
    graphs, samples, contents = list[Row](), list[Row](), []
    for number, graph in enumerate(dataset.graphs):
        sizes = len(graph.nodes), len(graph.edges)
        graphs.append((number, storable(graph.name), *sizes, pack(graph)))
        content = dump([graph.directed, graph.nodes, graph.edges, *graph.relations])
        contents.append(pack_shared(content)[0])
    constants = _constant_grades(dataset.samples)
    for number, sample in enumerate(dataset.samples):
        # The same in any run that asks this of this graph, so that runs can be paired.
        digest = hashlib.sha256(contents[sample.graph] + dump(sample.query.text).encode())
        about = (number, sample.graph, storable(sample.label), len(sample.evidence))
        samples.append((*about, *constants[number], int(digest.hexdigest()[:15], 16), pack(sample)))
    return {"graphs": graphs, "samples": samples}


def _constant_grades(samples: Sequence[SampleRecord]) -> dict[int, tuple[float, bool]]:
    """Each sample's score and exact match under the answer that does best on its whole task."""
    by_task = defaultdict(list)
    for number, sample in enumerate(samples):
        truth, ties = restore_answer(sample.truth), frozenset(sample.ties)
        by_task[sample.label, sample.query.task].append((number, truth, ties))
    grades = {}
    for asked in by_task.values():
        limit = _CONSTANT_SETS if isinstance(asked[0][1], frozenset) else _CONSTANT_VALUES
        limit = min(limit, max(_FEWEST_CONSTANTS, _MOST_CONSTANT_GRADES // len(asked)))
        tried = [
            [grade_answer(constant, truth, ties) for _, truth, ties in asked]
            for constant, _ in Counter(truth for _, truth, _ in asked).most_common(limit)
        ]
        scores = max(([grade.score or 0.0 for grade in row] for row in tried), key=sum)
        matches = max(([bool(grade.exact) for grade in row] for row in tried), key=sum)
        for (number, *_), score, exact in zip(asked, scores, matches, strict=True):
            grades[number] = (score, exact)
    return grades


def set_progress(run: Run, **values: str | bool | None) -> None:
    """Set columns of a run's row. Through them any page or process can follow and stop it."""
    columns = ", ".join(f"{name} = ?" for name in values)
    given = (storable(each) if isinstance(each, str) else each for each in values.values())
    with run.store.writing() as connection:
        connection.execute(f"UPDATE runs SET {columns} WHERE id = ?", (*given, run.id))


def is_asked_to_stop(run: Run) -> bool:
    return not run.store.select("SELECT 1 FROM runs WHERE id = ? AND NOT stop_asked", run.id)


def _is_visitor(owner: str) -> bool:
    return bool(owner) and not owner.startswith(SHIPPED)


def _local_time(seconds: float) -> datetime:
    return datetime.fromtimestamp(seconds, UTC).astimezone()


def _select(store: Store, condition: str, *values: object) -> list[Run]:
    with store.reading() as connection:
        connection.row_factory = sqlite3.Row
        rows = connection.execute(
            "SELECT *, (SELECT count(*) FROM trials INDEXED BY failures"
            " WHERE run = runs.id AND status = 'error') AS failed,"
            " (SELECT count(*) FROM trials INDEXED BY too_long"
            " WHERE run = runs.id AND status = 'too_long') AS too_long"
            f" FROM runs WHERE {condition} ORDER BY id DESC",
            values,
        ).fetchall()
    return [_run_of(store, dict(row)) for row in rows]


def _run_of(store: Store, row: dict[str, Any]) -> Run:
    """A field that is not converted here is the column of the same name."""
    row |= {
        "store": store,
        "created": _local_time(row["created"]),
        "imported": bool(row["imported"]),
        "private": _is_visitor(row["owner"]),
        "shipped": row["owner"].startswith(SHIPPED),
        "settings": load(RunSettings, row["settings"]),
        "variants": load(tuple[Variant, ...], row["variants"]),
        "model": load(ModelInfo, row["model"]),
        "running": is_claimed(store, row["id"]),
        "expires": row["expires"] and _local_time(row["expires"]),
    }
    return Run(**{each.name: row[each.name] for each in fields(Run)})
