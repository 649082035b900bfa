"""What people add to a trial: a note, a tag and a diagnosis. All travel with an export."""

import json
from dataclasses import dataclass
from typing import Any

from graphinsight_core.errors import InputError
from graphinsight_core.store.database import storable
from graphinsight_core.store.runs import Run


@dataclass(frozen=True)
class Remark:
    note: str = ""
    tag: str = ""


def remarks(run: Run) -> dict[int, Remark]:
    """The note and tag of each trial that has either, by trial id."""
    query = "SELECT id, note, tag FROM remarks WHERE run = ? AND note || tag != ''"
    with run.store.reading() as connection:
        return {row[0]: Remark(*row[1:]) for row in connection.execute(query, (run.id,))}


def set_remark(run: Run, trial_id: int, *, note: str | None = None, tag: str | None = None) -> None:
    """Set a trial's note, its tag or both. None leaves one as it is, and "" clears it."""
    given = {"note": note, "tag": tag}
    _set(run, trial_id, {key: storable(text) for key, text in given.items() if text is not None})


def diagnoses(run: Run) -> dict[int, Any]:
    """Every diagnosis of a run, by trial id. One that was imported may be any JSON at all."""
    query = "SELECT id, diagnosis FROM remarks WHERE run = ? AND diagnosis IS NOT NULL"
    with run.store.reading() as connection:
        return {number: json.loads(text) for number, text in connection.execute(query, (run.id,))}


def get_diagnosis(run: Run, trial_id: int) -> Any:
    """A trial's diagnosis, or None. One that was imported may be any JSON at all."""
    query = "SELECT diagnosis FROM remarks WHERE run = ? AND id = ?"
    with run.store.reading() as connection:
        row = connection.execute(query, (run.id, int(trial_id))).fetchone()
    return json.loads(row[0]) if row and row[0] else None


def set_diagnosis(run: Run, trial_id: int, diagnosis: Any) -> None:
    """Keep any JSON value with a trial, in place of the last; None removes it."""
    text = None if diagnosis is None else json.dumps(diagnosis, allow_nan=False)
    _set(run, trial_id, {"diagnosis": text})


def _set(run: Run, trial_id: int, values: dict[str, str | None]) -> None:
    key = (run.id, int(trial_id))
    with run.store.writing() as connection:
        if not connection.execute("SELECT 1 FROM trials WHERE run = ? AND id = ?", key).fetchone():
            raise InputError(f"The run {run.name!r} has no trial {trial_id}.")
        connection.execute("INSERT OR IGNORE INTO remarks (run, id) VALUES (?, ?)", key)
        for column, value in values.items():
            connection.execute(
                f"UPDATE remarks SET {column} = ? WHERE run = ? AND id = ?", (value, *key)
            )
