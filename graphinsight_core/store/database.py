"""The SQLite file, its format version and its migrations, and the claim on a run."""

import hashlib
import sqlite3
import time
import zlib
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from sqlite3 import Connection
from typing import Any

from graphinsight_core.errors import InputError
from graphinsight_core.locations import home_folder
from graphinsight_core.records.format import dump

Row = tuple[Any, ...]
_BUSY_SECONDS = 60.0

# Append only: a file's format version is the number of these that it has been through.
MIGRATIONS = (
    """
    CREATE TABLE runs (
        id INTEGER PRIMARY KEY AUTOINCREMENT, name TEXT NOT NULL, owner TEXT NOT NULL,
        created REAL NOT NULL, imported INTEGER NOT NULL, settings TEXT NOT NULL,
        variants TEXT NOT NULL, model TEXT NOT NULL, total INTEGER NOT NULL,
        done INTEGER NOT NULL DEFAULT 0, revision INTEGER NOT NULL DEFAULT 0,
        problem TEXT NOT NULL DEFAULT '', activity TEXT NOT NULL DEFAULT '',
        stop_asked INTEGER NOT NULL DEFAULT 0, pace_key TEXT NOT NULL DEFAULT '',
        timed_work REAL NOT NULL DEFAULT 0, timed_seconds REAL NOT NULL DEFAULT 0, work_left REAL,
        UNIQUE (owner, name)
    );
    CREATE TABLE graphs (
        run INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE, id INTEGER NOT NULL,
        name TEXT NOT NULL, nodes INTEGER NOT NULL, edges INTEGER NOT NULL, record BLOB NOT NULL,
        PRIMARY KEY (run, id)
    );
    CREATE TABLE questions (
        run INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE, id INTEGER NOT NULL,
        graph INTEGER NOT NULL, task TEXT NOT NULL, evidence INTEGER NOT NULL,
        constant_score REAL NOT NULL, constant_exact INTEGER NOT NULL, fingerprint INTEGER NOT NULL,
        record BLOB NOT NULL, PRIMARY KEY (run, id)
    );
    CREATE TABLE trials (
        run INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE, id INTEGER NOT NULL,
        status TEXT NOT NULL, score REAL, exact INTEGER, answer_retrieved INTEGER NOT NULL,
        evidence_retrieved REAL, position REAL, region TEXT, prompt_tokens INTEGER,
        cached_tokens INTEGER, reply_tokens INTEGER, steps INTEGER NOT NULL,
        recorded INTEGER NOT NULL, PRIMARY KEY (run, id)
    ) WITHOUT ROWID;
    CREATE INDEX failures ON trials (run, status) WHERE status = 'error';
    CREATE TABLE texts (
        run INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE, hash BLOB NOT NULL,
        body BLOB NOT NULL, PRIMARY KEY (run, hash)
    );
    CREATE TABLE details (
        run INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE, id INTEGER NOT NULL,
        description BLOB NOT NULL, edge_order BLOB NOT NULL, record BLOB NOT NULL,
        PRIMARY KEY (run, id)
    );
    CREATE TABLE remarks (
        run INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE, id INTEGER NOT NULL,
        note TEXT NOT NULL DEFAULT '', tag TEXT NOT NULL DEFAULT '', diagnosis TEXT,
        PRIMARY KEY (run, id)
    )
    """,
    """
    CREATE TABLE lookups (
        run INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE, id INTEGER NOT NULL,
        score REAL NOT NULL, exact INTEGER NOT NULL, PRIMARY KEY (run, id)
    ) WITHOUT ROWID
    """,
    """
    ALTER TABLE runs ADD COLUMN expires REAL;
    CREATE TABLE visitor_remarks (
        run INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE, id INTEGER NOT NULL,
        visitor TEXT NOT NULL, note TEXT, tag TEXT, diagnosis TEXT, PRIMARY KEY (run, visitor, id)
    )
    """,
)
_PATIENCE_SECONDS = 1.0  # someone who only looks holds the file for an instant


@dataclass(frozen=True)
class Store:
    """A folder of runs, as one visitor sees it. Threads and processes may share it."""

    home: Path
    visitor: str = ""

    @property
    def file(self) -> Path:
        return self.home / "runs.sqlite"

    @contextmanager
    def connect(self) -> Iterator[sqlite3.Connection]:
        try:
            opened = sqlite3.connect(self.file, timeout=_BUSY_SECONDS, isolation_level=None)
            with closing(opened) as connection:
                connection.execute("PRAGMA foreign_keys = ON")
                yield connection
        except sqlite3.ProgrammingError:
            raise
        except sqlite3.DatabaseError as error:
            raise _unusable(self, error) from error

    @contextmanager
    def kept_open(self) -> Iterator[None]:
        """Meanwhile, closing a connection does not copy the log into the file."""
        with self.connect() as connection:
            connection.execute("PRAGMA schema_version")
            yield

    @contextmanager
    def reading(self) -> Iterator[sqlite3.Connection]:
        """One unchanging view, whatever is written meanwhile."""
        with self.connect() as connection:
            connection.execute("BEGIN")
            yield connection

    @contextmanager
    def writing(self) -> Iterator[sqlite3.Connection]:
        """All of it is stored, or none."""
        with self.connect() as connection:
            connection.execute("BEGIN IMMEDIATE")
            yield connection
            connection.execute("COMMIT")


def _unusable(store: Store, error: Exception) -> InputError:
    return InputError(
        f"The store {store.file} cannot be used ({error}). Check the disk and the file's "
        "permissions, or set GRAPHINSIGHT_HOME to another folder."
    )


def open_store(home: Path | None = None, *, visitor: str = "") -> Store:
    """The store in `home`, GRAPHINSIGHT_HOME or the platform's user data folder, made if need be.

    It shows the shared runs and those private to `visitor`. Raises InputError if it is unusable.
    """
    store = Store((home or home_folder()).absolute(), visitor)
    try:
        store.home.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(
            f"Runs cannot be kept in {store.home} ({error.strerror}). "
            "Set GRAPHINSIGHT_HOME to another folder."
        ) from error
    with store.connect() as connection:
        version = _version(connection, store)
        if version < len(MIGRATIONS):
            _use_write_ahead_log(connection)
    if version < len(MIGRATIONS):
        _migrate(store)
    return store


def _version(connection: sqlite3.Connection, store: Store) -> int:
    version: int = connection.execute("PRAGMA user_version").fetchone()[0]
    if version > len(MIGRATIONS):
        raise InputError(
            f"The store {store.file} has format {version}, from a newer GraphInsight; this one "
            f"reads up to {len(MIGRATIONS)}. Upgrade, or set GRAPHINSIGHT_HOME to another folder."
        )
    return version


def _use_write_ahead_log(connection: sqlite3.Connection) -> None:
    """SQLite does not wait its turn for this, when two processes make a store at once."""
    for tries_left in reversed(range(50)):
        try:
            connection.execute("PRAGMA journal_mode = WAL")
        except sqlite3.OperationalError as error:
            if not (tries_left and error.sqlite_errorcode == sqlite3.SQLITE_BUSY):
                raise
            time.sleep(0.05)
        else:
            return


def _migrate(store: Store) -> None:
    with store.writing() as connection:
        for script in MIGRATIONS[_version(connection, store) :]:
            for statement in script.split(";"):  # executescript would end the transaction
                connection.execute(statement)
        connection.execute(f"PRAGMA user_version = {len(MIGRATIONS)}")


def claim_file(store: Store, run_id: int) -> Path:
    return store.home / "claims" / str(run_id)


def claim(store: Store, run_id: int) -> sqlite3.Connection | None:
    """One runner to a run. None if someone else has it; closing what is returned gives it up.

    It is SQLite's lock on an empty file, which holds between threads and between processes, and
    which the system frees when its holder dies.
    """
    file = claim_file(store, run_id)
    with ExitStack() as on_failure:
        try:
            file.parent.mkdir(exist_ok=True)
            held = sqlite3.connect(
                file, _PATIENCE_SECONDS, isolation_level=None, check_same_thread=False
            )
            on_failure.callback(held.close)
            held.execute("PRAGMA journal_mode = OFF")
            held.execute("BEGIN EXCLUSIVE")
        except (OSError, sqlite3.OperationalError) as error:
            if getattr(error, "sqlite_errorcode", None) == sqlite3.SQLITE_BUSY:
                return None
            raise _unusable(store, error) from error
        on_failure.pop_all()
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


def insert_rows(connection: Connection, command: str, run_id: int, rows: Iterable[Row]) -> None:
    if values := [(run_id, *row) for row in rows]:
        connection.executemany(f"{command} VALUES ({', '.join('?' * len(values[0]))})", values)


def pack(value: object) -> bytes:
    return zlib.compress(dump(value).encode())


@lru_cache(maxsize=64)
def pack_shared(value: str | tuple[int, ...]) -> tuple[bytes, bytes]:
    body = dump(value).encode()
    return hashlib.sha256(body).digest()[:16], zlib.compress(body)


def storable(text: str) -> str:
    """SQLite takes no lone surrogate, which an undecodable file name or a reply may hold."""
    return text.encode(errors="replace").decode()
