"""The recordings that ship with the app: ordinary exports, which a store takes in on first use."""

import zlib
from functools import cache
from pathlib import Path

from graphinsight_core.errors import InputError
from graphinsight_core.experiments.runs.catalogue import (
    SHIPPED,
    Run,
    find_run,
    list_runs,
    owned_by,
)
from graphinsight_core.experiments.runs.database import Store
from graphinsight_core.experiments.runs.importing import import_run
from graphinsight_core.locations import RECORDINGS

SUFFIX = ".jsonl.gz"
LISTED_PREFIX = "recorded-"  # the others are the lesson's own
CURVE_PREFIX = "recorded-curve-"  # then the last part of the model's name


def recording_names(*, curves: bool) -> list[str]:
    """Those of the probes, or those of the benchmark runs."""
    listed = (name for name in _every_name() if name.startswith(LISTED_PREFIX))
    return [name for name in listed if name.startswith(CURVE_PREFIX) == curves]


def _every_name() -> list[str]:
    return sorted(file.name.removesuffix(SUFFIX) for file in RECORDINGS.glob(f"*{SUFFIX}"))


def run_names(store: Store, *, curves: bool) -> tuple[list[str], list[str]]:
    """The visitor's own, newest first; and the recordings."""
    return [run.name for run in list_runs(store, probes=curves)], recording_names(curves=curves)


def open_recording(store: Store, name: str) -> Run | None:
    """Notes and diagnoses on it are kept in the store, as on any run."""
    if name not in _every_name():
        return None
    file = RECORDINGS / f"{name}{SUFFIX}"
    if found := owned_by(store, _owner(file)):
        return found
    with file.open("rb") as export:
        return import_run(store, export, name, shipped_as=_owner(file))


def open_run(store: Store, name: str) -> Run:
    """The visitor's run of this name, or else the recording."""
    if run := find_run(store, name) or open_recording(store, name):
        return run
    names = [run.name for run in list_runs(store)[:12]]
    names += recording_names(curves=False) + recording_names(curves=True)
    raise InputError(f"No run is called {name!r}" + (f": {', '.join(names)}." if names else "."))


@cache
def _owner(file: Path) -> str:
    """It names the content, so that a new release's recording is not mistaken for the old one."""
    return f"{SHIPPED}{file.name} {zlib.crc32(file.read_bytes()):08x}"
