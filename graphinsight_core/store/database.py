"""The SQLite file, opening it in the current format, and the claim on a run."""

import hashlib
import json
import sqlite3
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
from graphinsight_core.store.migrations import MIGRATIONS, settings_of_format_4
from graphinsight_core.store.records import dump

Row = tuple[Any, ...]
_BUSY_SECONDS = 60.0
_PATIENCE_SECONDS = 1.0  # someone who only looks at a claim holds its file for an instant
_WHOLE_STORE = 0  # claimed in the place of a run's id, since those start at 1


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
        """While this is held, closing other connections is quick: SQLite keeps its log."""
        with self.connect() as connection:
            connection.execute("PRAGMA schema_version")
            yield

    @contextmanager
    def reading(self) -> Iterator[sqlite3.Connection]:
        """A connection that sees the store as it is now, whatever is written meanwhile."""
        with self.connect() as connection:
            connection.execute("BEGIN")
            yield connection

    def select(self, query: str, *values: object) -> list[Row]:
        with self.connect() as connection:
            return connection.execute(query, values).fetchall()

    @contextmanager
    def writing(self) -> Iterator[sqlite3.Connection]:
        """A transaction: all that is written within it is stored, or none of it."""
        with self.connect() as connection:
            connection.execute("BEGIN IMMEDIATE")
            yield connection
            connection.execute("COMMIT")


def _unusable(store: Store, error: Exception | str) -> InputError:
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
    if _version(store) < len(MIGRATIONS):
        _migrate(store)
    return store


def _version(store: Store) -> int:
    version: int = store.select("PRAGMA user_version")[0][0]
    if version > len(MIGRATIONS):
        raise InputError(
            f"The store {store.file} has format {version}, from a newer GraphInsight; this one "
            f"reads up to {len(MIGRATIONS)}. Upgrade, or set GRAPHINSIGHT_HOME to another folder."
        )
    return version


def _migrate(store: Store) -> None:
    """Those who open an old or a new store together take turns, and the first one migrates it."""

    def convert(settings: str) -> str:
        return dump(settings_of_format_4(json.loads(settings)))

    if (held := claim(store, _WHOLE_STORE, _BUSY_SECONDS)) is None:
        raise _unusable(store, "another program is migrating it")
    with closing(held), store.connect() as connection:
        connection.create_function("settings_of_format_4", 1, convert)
        connection.execute("PRAGMA journal_mode = WAL")
        scripts = (*MIGRATIONS[_version(store) :], f"PRAGMA user_version = {len(MIGRATIONS)}")
        connection.executescript(f"BEGIN IMMEDIATE; {';'.join(scripts)}; COMMIT")


def claim_file(store: Store, run_id: int) -> Path:
    return store.home / "claims" / str(run_id)


def claim(store: Store, run_id: int, seconds: float = _PATIENCE_SECONDS) -> Connection | None:
    """Lock a run for one runner, until the result is closed. None if another holds the lock.

    It is SQLite's lock on an empty file, which holds between threads and between processes, and
    which the system frees when its holder dies.
    """
    file = claim_file(store, run_id)
    with ExitStack() as on_failure:
        try:
            file.parent.mkdir(exist_ok=True)
            held = sqlite3.connect(file, seconds, isolation_level=None, check_same_thread=False)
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
    """The hash and the packed form of a description or an order, which many trials share."""
    body = dump(value).encode()
    return hashlib.sha256(body).digest()[:16], zlib.compress(body)


def storable(text: str) -> str:
    """SQLite takes no lone surrogate, which an undecodable file name or a reply may hold."""
    return text.encode(errors="replace").decode()
