"""Putting runs and trials into the store. Callers hold the transaction."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from sqlite3 import Connection

from graphinsight_core.experiments.runs.records import Record, dump
from graphinsight_core.experiments.runs.rows import Row, TrialRows
from graphinsight_core.experiments.runs.settings import RunSettings, Variant
from graphinsight_core.models.protocol import ModelInfo


@dataclass(frozen=True)
class Heading(Record):
    """What is known of a run before its first trial."""

    name: str
    created: float
    model: ModelInfo
    settings: RunSettings
    variants: tuple[Variant, ...]


def insert_run(
    connection: Connection,
    heading: Heading,
    graphs: Sequence[Row],
    questions: Sequence[Row],
    *,
    owner: str,
    imported: bool,
) -> int:
    described = map(dump, (heading.settings, heading.variants, heading.model))
    total = len(questions) * len(heading.variants)
    run_id = connection.execute(
        "INSERT INTO runs (name, owner, created, imported, settings, variants, model, total)"
        " VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
        (heading.name, owner, heading.created, imported, *described, total),
    ).lastrowid
    assert run_id is not None
    insert_rows(connection, "INSERT INTO graphs", run_id, graphs)
    insert_rows(connection, "INSERT INTO questions", run_id, questions)
    return run_id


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


def insert_rows(connection: Connection, command: str, run_id: int, rows: Iterable[Row]) -> None:
    if values := [(run_id, *row) for row in rows]:
        connection.executemany(f"{command} VALUES ({', '.join('?' * len(values[0]))})", values)
