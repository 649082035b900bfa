"""One runner to a run.

The claim is SQLite's lock on an empty file, which holds between threads and between processes,
and which the system frees when its holder dies.
"""

import sqlite3
from contextlib import closing
from pathlib import Path

from graphinsight_core.experiments.runs.database import Store

_PATIENCE_SECONDS = 1.0  # someone who only looks holds the file for an instant


def claim_file(store: Store, run_id: int) -> Path:
    return store.home / "claims" / str(run_id)


def claim(store: Store, run_id: int) -> sqlite3.Connection | None:
    """None if someone else has the run. Closing what is returned gives it up."""
    file = claim_file(store, run_id)
    file.parent.mkdir(exist_ok=True)
    held = sqlite3.connect(file, _PATIENCE_SECONDS, isolation_level=None, check_same_thread=False)
    try:
        held.execute("PRAGMA journal_mode = OFF")
        held.execute("BEGIN EXCLUSIVE")
    except sqlite3.OperationalError as error:
        held.close()
        if error.sqlite_errorcode != sqlite3.SQLITE_BUSY:
            raise
        return None
    return held


def is_claimed(store: Store, run_id: int) -> bool:
    if not (file := claim_file(store, run_id)).exists():
        return False
    try:
        with closing(sqlite3.connect(file, timeout=0)) as look:
            look.execute("PRAGMA schema_version")
    except sqlite3.OperationalError as error:
        return error.sqlite_errorcode == sqlite3.SQLITE_BUSY
    return False
