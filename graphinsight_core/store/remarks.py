"""What people add to a trial: a note, a tag, a diagnosis and a grade. All travel with an export.

What a visitor to a shared app adds is theirs alone, and hides from them what was there before.
"""

import json
from dataclasses import dataclass
from sqlite3 import Connection
from typing import Any

from graphinsight_core.errors import UNSCORED, InputError
from graphinsight_core.store.database import storable
from graphinsight_core.store.records import RULINGS
from graphinsight_core.store.runs import Run, read_remarks


@dataclass(frozen=True)
class Remark:
    note: str = ""
    tag: str = ""


def remarks(run: Run) -> dict[int, Remark]:
    """The note and tag of each trial that has either, by trial id."""
    notes, tags = read_remarks(run, "note"), read_remarks(run, "tag")
    return {trial: Remark(notes.get(trial, ""), tags.get(trial, "")) for trial in notes | tags}


def set_remark(
    run: Run,
    trial_id: int,
    *,
    note: str | None = None,
    tag: str | None = None,
    seen: Remark | None = None,
) -> Remark:
    """Set a trial's note, its tag or both. None leaves one as it is, and "" clears it.

    `seen` is what the writer was looking at. A text that someone has changed since is kept, with
    the new one after it. Gives what is then stored.
    """
    with run.store.writing() as connection:
        stored = remarks(run).get(trial_id, Remark())
        changes = {
            name: _merged(getattr(seen or stored, name), getattr(stored, name), storable(text))
            for name, text in (("note", note), ("tag", tag))
            if text is not None
        }
        _set(connection, run, trial_id, changes)
    return Remark(**vars(stored) | changes)


def _merged(seen: str, stored: str, written: str) -> str:
    """
    >>> _merged("", "theirs", "mine"), _merged("old", "old", "mine"), _merged("old", "theirs", "")
    ('theirs / mine', 'mine', 'theirs')
    """
    return written if stored == seen else " / ".join(filter(None, dict.fromkeys((stored, written))))


def overrule(run: Run, trial_id: int, ruling: str) -> None:
    """Grade a trial right, wrong or unscored in the machine's place; "" gives its grade back."""
    if ruling not in ("", *RULINGS):
        raise InputError(f"A grade is one of {', '.join(RULINGS)}, not {ruling!r:.40}.")
    with run.store.writing() as connection:
        query = f"SELECT 1 FROM trials WHERE run = ? AND id = ? AND status IN {UNSCORED}"
        if connection.execute(query, (run.id, int(trial_id))).fetchone():
            raise InputError("The model never answered this, so there is no grade to overrule.")
        _set(connection, run, trial_id, {"overruled": ruling})


def diagnoses(run: Run) -> dict[int, Any]:
    """Every diagnosis of a run, by trial id. One that was imported may be any JSON at all."""
    found = ((number, json.loads(text)) for number, text in read_remarks(run, "diagnosis").items())
    return {number: diagnosis for number, diagnosis in found if diagnosis is not None}


def set_diagnosis(run: Run, trial_id: int, diagnosis: Any) -> None:
    """Keep any JSON value with a trial, in place of the last; None removes it."""
    with run.store.writing() as connection:
        _set(connection, run, trial_id, {"diagnosis": json.dumps(diagnosis, allow_nan=False)})


def _set(connection: Connection, run: Run, trial_id: int, values: dict[str, str]) -> None:
    key: dict[str, object] = {"run": run.id, "id": int(trial_id)}
    if not connection.execute("SELECT 1 FROM trials WHERE run = :run AND id = :id", key).fetchone():
        raise InputError(f"The run {run.name!r} has no trial {trial_id}; it may have been deleted.")
    table = "visitor_remarks" if run.store.visitor else "remarks"
    row = key | values | ({"visitor": run.store.visitor} if run.store.visitor else {})
    updates = ", ".join(f"{column} = :{column}" for column in row)
    connection.execute(
        f"INSERT INTO {table} ({', '.join(row)}) VALUES (:{', :'.join(row)})"
        f" ON CONFLICT DO UPDATE SET {updates}",
        row,
    )
