"""The runs in a store."""

import sqlite3
from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass
from datetime import UTC, datetime
from itertools import count

from graphinsight_core.errors import InputError
from graphinsight_core.experiments.runs.claims import claim, claim_file, is_claimed
from graphinsight_core.experiments.runs.database import Store
from graphinsight_core.experiments.runs.records import load
from graphinsight_core.experiments.runs.settings import RunSettings, Variant
from graphinsight_core.models.protocol import ModelInfo

MAX_NAME = 80
SHIPPED = "shipped "  # starts the owner of a recording that came with the app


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
    done: int  # scored trials; those of status `error` are counted in `failed`
    failed: int
    revision: int  # grows whenever trials are stored
    running: bool
    activity: str  # what its runner is doing
    problem: str  # why it last ended early, unless it was stopped

    @property
    def finished(self) -> bool:
        return self.done == self.total

    @property
    def state(self) -> str:
        if self.finished:
            return "finished"
        return "running" if self.running else "failed" if self.problem else "stopped"


def list_runs(store: Store, *, probes: bool | None = None) -> list[Run]:
    """The runs that the store's visitor may see, newest first, each name once.

    `probes` keeps only the probes, or only the others. Shipped recordings are not listed.
    """
    is_probe = "(json_extract(settings, '$.probe') IS NOT NULL)"
    runs = _visible(store, "1") if probes is None else _visible(store, f"{is_probe} = ?", probes)
    own = {run.name for run in runs if run.private}
    return [run for run in runs if run.private or run.name not in own]


def find_run(store: Store, name: str) -> Run | None:
    """The run of this name that the store's visitor may see, if there is one."""
    found = _visible(store, "name = ?", name) if name.isprintable() else []
    return max(found, key=lambda run: run.private, default=None)


def get_run(store: Store, name: str, *, suggested: Sequence[str] = ()) -> Run:
    """Raises InputError, which names the newest runs and those `suggested`."""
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


def check_name(name: str) -> None:
    if not (0 < len(name) <= MAX_NAME and name.isprintable() and name == name.strip()):
        raise InputError(
            f"A run's name is 1 to {MAX_NAME} printable characters, with no space at either end."
        )


def free_name(store: Store, wanted: str) -> str:
    """`wanted`, or the first of wanted-2, wanted-3 and so on that no visible run has."""
    with store.reading() as connection:
        return unused_name(connection, store, wanted)


def unused_name(connection: sqlite3.Connection, store: Store, wanted: str) -> str:
    rows = connection.execute("SELECT name FROM runs WHERE owner IN ('', ?)", (store.visitor,))
    taken = {name for (name,) in rows}
    numbered = (f"{wanted[: MAX_NAME - 6]}-{number}" for number in count(2))
    return next(name for name in numbered if name not in taken) if wanted in taken else wanted


def delete_run(run: Run) -> None:
    if (held := claim(run.store, run.id)) is None:
        raise InputError(f"The run {run.name!r} is running. Stop it first.")
    with closing(held), run.store.writing() as connection:
        connection.execute("PRAGMA secure_delete = ON")  # it may hold someone's own graph
        connection.execute("DELETE FROM runs WHERE id = ?", (run.id,))
    claim_file(run.store, run.id).unlink(missing_ok=True)


def _visible(store: Store, condition: str, *values: object) -> list[Run]:
    return _select(store, f"owner IN ('', ?) AND {condition}", store.visitor, *values)


def _select(store: Store, condition: str, *values: object) -> list[Run]:
    with store.reading() as connection:
        connection.row_factory = sqlite3.Row
        rows = connection.execute(
            "SELECT *, (SELECT count(*) FROM trials INDEXED BY failures"
            " WHERE run = runs.id AND status = 'error') AS failed"
            f" FROM runs WHERE {condition} ORDER BY id DESC",
            values,
        ).fetchall()
    return [
        Run(
            store=store,
            created=datetime.fromtimestamp(row["created"], UTC).astimezone(),
            imported=bool(row["imported"]),
            private=bool(row["owner"]) and not row["owner"].startswith(SHIPPED),
            shipped=row["owner"].startswith(SHIPPED),
            settings=load(RunSettings, row["settings"]),
            variants=load(tuple[Variant, ...], row["variants"]),
            model=load(ModelInfo, row["model"]),
            running=is_claimed(store, row["id"]),
            **{key: row[key] for key in ("id", "name", "total", "done", "failed", "revision")},
            activity=row["activity"],
            problem=row["problem"],
        )
        for row in rows
    ]
