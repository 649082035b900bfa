"""Taking in an exported run. The file is untrusted, and is checked whole before any is stored."""

import gzip
import json
import zlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial
from sqlite3 import Connection
from typing import IO, Any, cast

from graphinsight_core.errors import InputError
from graphinsight_core.run_settings import Heading
from graphinsight_core.store.database import Row, Store, insert_rows, storable
from graphinsight_core.store.exports import (
    FORMAT,
    VERSION,
    Extras,
    Header,
    checksum,
    fields_in_export,
)
from graphinsight_core.store.migrations import settings_of_format_4
from graphinsight_core.store.records import Entry, dump, parse
from graphinsight_core.store.runs import (
    VISITOR_IMPORTED_TRIALS,
    DatasetRows,
    Run,
    check_room,
    dataset_rows,
    free_name,
    get_run,
    insert_run,
)
from graphinsight_core.store.trials import TrialRows, insert_trials, trial_rows
from graphinsight_core.store.validation import check_name, check_run, check_trial, require

MAX_LINE_BYTES = 2**30  # the header holds every sample
MAX_FILE_BYTES = 16 * 2**30  # unpacked
_NOT_AN_EXPORT = "This is not a run exported from GraphInsight as JSON Lines"


@dataclass(frozen=True)
class Export:
    """A file's content, checked and ready to store."""

    heading: Heading
    dataset: DatasetRows
    trials: Sequence[TrialRows]
    remarks: Sequence[Row]


def import_run(store: Store, file: IO[bytes], name: str = "") -> Run:
    """Store an export, plain or gzipped, as a run private to the store's visitor.

    It keeps its name, or takes `name`; if that is in use, a number is added. Raises InputError.
    """
    if name:
        check_name(name)
    export = read_export(file, partial(check_room, store, most=VISITOR_IMPORTED_TRIALS))
    with store.writing() as connection:
        name = free_name(store, name or export.heading.name)
        insert_export(connection, export, name, store.visitor)
    return get_run(store, name)


def insert_export(connection: Connection, export: Export, name: str, owner: str) -> None:
    heading = replace(export.heading, name=name)
    run_id = insert_run(connection, heading, export.dataset, owner=owner, imported=True)
    insert_trials(connection, run_id, export.trials)
    insert_rows(connection, "INSERT INTO remarks", run_id, export.remarks)


def read_export(file: IO[bytes], check_size: Callable[[int], None] = lambda trials: None) -> Export:
    lines = _lines(file)
    header = _header(*next(lines, (1, b"")))
    check_size(len(header.dataset.samples) * len(header.run.variants))
    trials: dict[int, TrialRows] = {}
    remarks: list[Row] = []
    for number, line in lines:
        with _damage_at(number):
            rows, remark = _trial(header, _json(line))
            require(rows.id not in trials, "it repeats an earlier trial")
        trials[rows.id] = rows
        if any(remark):
            remarks.append((rows.id, *remark))
    if len(trials) != header.trials:
        raise InputError(
            f"The file should hold {header.trials:,} trials, but has {len(trials):,}: it was cut "
            "short or edited. Nothing was imported."
        )
    return Export(header.run, dataset_rows(header.dataset), list(trials.values()), remarks)


def _lines(file: IO[bytes]) -> Iterator[tuple[int, bytes]]:
    packed = file.read(2) == b"\x1f\x8b"
    file.seek(0)
    source = cast(IO[bytes], gzip.GzipFile(fileobj=file)) if packed else file
    size = 0
    try:
        for number, line in enumerate(iter(lambda: source.readline(MAX_LINE_BYTES), b""), 1):
            size += len(line)
            if len(line) == MAX_LINE_BYTES or size > MAX_FILE_BYTES or number > 2_000_000:
                raise InputError(f"The file is larger than any run, at line {number:,}.")
            if line.strip():
                yield number, line
    except (OSError, EOFError, zlib.error) as error:
        raise InputError(f"The file is damaged ({error}). Nothing was imported.") from error


def _json(line: bytes) -> Any:
    def refuse(constant: str) -> None:
        raise ValueError(f"it holds {constant}, which is no number")

    return json.loads(line, parse_constant=refuse)


@contextmanager
def _damage_at(line: int) -> Iterator[None]:
    try:
        yield
    except (ValueError, OverflowError, RecursionError) as error:
        raise InputError(
            f"The file is damaged at line {line:,}: {_cause(error)}. Nothing was imported."
        ) from error


def _cause(error: Exception) -> str:
    from pydantic import ValidationError

    if isinstance(error, ValidationError):
        first = error.errors()[0]
        where = ".".join(map(str, first["loc"])) or "the line"
        return f"{where}: {first['msg'].removeprefix('Value error, ')}"[:300].rstrip(".")
    if isinstance(error, json.JSONDecodeError | UnicodeDecodeError | RecursionError):
        return "it is not whole JSON"
    return str(error)[:300].rstrip(".")


def _header(number: int, line: bytes) -> Header:
    if not line:
        raise InputError(f"{_NOT_AN_EXPORT}: the file is empty.")
    if FORMAT.encode() not in line:
        raise InputError(f"{_NOT_AN_EXPORT}: its first line is not the header of one.")
    with _damage_at(number):
        data = _json(line)
        require(isinstance(data, dict) and data.get("format") == FORMAT, "it is not a header")
        require(type(data.get("version")) is int and data["version"] > 0, "it has no version")
    if data["version"] > VERSION:
        raise InputError(
            f"The file has format version {data['version']}, from a newer GraphInsight; this one "
            f"reads up to version {VERSION}. Upgrade it to import the file."
        )
    with _damage_at(number):
        if data["version"] < 4:
            try:
                data["run"]["settings"] = settings_of_format_4(data["run"]["settings"])
            except (LookupError, TypeError, AttributeError):
                raise ValueError("its run's settings are incomplete") from None
        header = parse(Header, data)
        check_run(header.run, header.dataset)
    return header


def _trial(header: Header, data: Any) -> tuple[TrialRows, Row]:
    dataset, variants = header.dataset, header.run.variants
    extras = parse(Extras, data)
    require(isinstance(data.get("prompt"), str), "it has no prompt")
    description = extras.description or data["prompt"][: extras.description_length]
    require(checksum(description) == extras.description_crc32, "its prompt was changed")
    number, variant = divmod(extras.record.id, len(variants))  # the reverse of `trial_id`
    require(0 <= number < len(dataset.samples), "it answers no question of this run")
    entry = Entry(number, variant, extras.record, description, extras.edge_order, extras.overruled)
    sample = dataset.samples[number]
    check_trial(entry, sample, len(dataset.graphs[sample.graph].edges))
    for key, value in fields_in_export(dataset, variants, entry).items():
        if key in data or header.version == VERSION:  # earlier versions have fewer fields
            same = key in data and (data[key] == value or data[key] == json.loads(dump(value)))
            require(same, f"its {key} is missing or was changed")
    diagnosis = None if extras.diagnosis is None else dump(extras.diagnosis)
    rows = trial_rows(entry, sample.evidence, variants[variant].settings)
    return rows, (storable(extras.note), storable(extras.tag), diagnosis, extras.overruled)
