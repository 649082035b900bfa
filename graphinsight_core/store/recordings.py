"""The recordings that ship with the app: ordinary exports, which a store takes in on first use."""

import json
import zlib
from collections import defaultdict
from functools import cache
from pathlib import Path
from threading import Lock
from typing import Any

from graphinsight_core.locations import RECORDINGS
from graphinsight_core.store.database import Store
from graphinsight_core.store.imports import Export, insert_export, read_export
from graphinsight_core.store.runs import (
    SHIPPED,
    Run,
    find_run,
    free_name,
    get_run,
    list_runs,
    owned_by,
    shipped_names,
)

SUFFIX = ".jsonl.gz"
DIGEST = "digest.json"
LISTED_PREFIX = "recorded-"  # the others are the lesson's own
CURVE_PREFIX = "recorded-curve-"  # then the last part of the model's name
# Those that the pages open on.
SLIDING_FACT_RUN = "lesson-sliding-fact"
RETRIEVAL_RUN = "lesson-retrieval"
FIRST_QUESTIONS_RUN = "lesson-first-questions"
MICRO_RUN = "recorded-360M-micro"
MISREAD_RUN = "recorded-360M-unique-weights"
PROOF_RUN = "lesson-changed-weights"
SWEEPS_RUN = "recorded-3B-sweeps"
COMPOSITE_RUN = "recorded-360M-macro-composite"
_ALIAS = " (recording)"
_taking_in: defaultdict[str, Lock] = defaultdict(Lock)


def recording_names(*, curves: bool) -> list[str]:
    """Those of the probes, or those of the benchmark runs."""
    return [name for name in listed_names() if name.startswith(CURVE_PREFIX) == curves]


def listed_names() -> list[str]:
    return [name for name in sorted(shipped_names()) if name.startswith(LISTED_PREFIX)]


def run_names(store: Store, *, curves: bool) -> tuple[list[str], list[str]]:
    """The visitor's own, newest first; and the recordings. `open_run` opens each."""
    own = [run.name for run in list_runs(store, curves=curves)]
    # A run may be older than the recording whose name it has.
    recorded = (n + _ALIAS if find_run(store, n) else n for n in recording_names(curves=curves))
    return own, list(recorded)


def recording_file(name: str) -> Path:
    return RECORDINGS / f"{name}{SUFFIX}"


def digests() -> dict[str, Any]:
    """What every sidebar needs of the recordings, as plain data, by their names.

    It is worked out when they are made, since taking one in would hold up the first page.
    """
    file = RECORDINGS / DIGEST
    return json.loads(file.read_bytes()) if file.exists() else {}


def open_recording(store: Store, name: str) -> Run | None:
    """Notes and diagnoses on it are kept in the store, as on any run."""
    if name not in shipped_names():
        return None
    file = recording_file(name)
    if found := owned_by(store, _owner(file)):
        return found
    with _taking_in[name]:  # visitors who come together wait for the first, rather than all read it
        return owned_by(store, _owner(file)) or _take_in(store, file, name)


def open_run(store: Store, name: str) -> Run:
    """The visitor's run of this name, or else the recording."""
    found = find_run(store, name) or open_recording(store, name.removesuffix(_ALIAS))
    return found or get_run(store, name, suggested=listed_names())


def _take_in(store: Store, file: Path, name: str) -> Run | None:
    with file.open("rb") as opened:
        export = read_export(opened)
    _hand_over_earlier(store, name, export, _owner(file))
    with store.writing() as connection:
        if not owned_by(store, _owner(file)):  # else another process was quicker
            insert_export(connection, export, name, _owner(file))
    return owned_by(store, _owner(file))


def _hand_over_earlier(store: Store, name: str, newer: Export, newer_owner: str) -> None:
    """An earlier release's recording becomes an ordinary run, if it has remarks of its own."""
    remarks = store.select(
        "SELECT run, added.id, note, tag, diagnosis, overruled FROM (SELECT * FROM remarks"
        " UNION ALL SELECT run, id, note, tag, diagnosis, overruled FROM visitor_remarks) added"
        " JOIN runs ON runs.id = run WHERE name = ? AND owner LIKE ? AND owner != ?",
        *(name, f"{SHIPPED}%", newer_owner),
    )
    for run_id in {row[0] for row in remarks if any(row[2:]) and row[1:] not in newer.remarks}:
        with store.writing() as connection:
            renamed = free_name(store, f"{name}-earlier")
            query = "UPDATE runs SET owner = '', name = ? WHERE id = ? AND owner != ''"
            connection.execute(query, (renamed, run_id))


@cache
def _owner(file: Path) -> str:
    """It names the content, so that a new release's recording is not mistaken for the old one."""
    return f"{SHIPPED}{file.name} {zlib.crc32(file.read_bytes()):08x}"
