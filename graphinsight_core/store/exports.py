"""A run as JSON Lines, which can be imported elsewhere, and as CSV for a spreadsheet."""

import csv
import gzip
import io
import json
import zlib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import lru_cache
from typing import Any

from graphinsight_core.records.format import (
    Dataset,
    Entry,
    Heading,
    Record,
    TrialRecord,
    call_count,
    dump,
    restore_answer,
    step_prompt,
    token_count,
)
from graphinsight_core.records.misreadings import Misreading, Misreadings
from graphinsight_core.records.settings import Variant
from graphinsight_core.store.database import storable
from graphinsight_core.store.remarks import NOTHING_ADDED, Added, read_added
from graphinsight_core.store.runs import Run, refreshed
from graphinsight_core.store.trials import load_dataset, read_entries
from graphinsight_core.tasks.answers import write_answer
from graphinsight_core.tasks.table import GRAPHSQA, RUN_TASKS

FORMAT, VERSION = "graphinsight-run", 3
_CSV_COLUMNS = (
    *("trial", "graph", "nodes", "edges", "task", "level", "question", "method"),
    *("alpha", "beta", "gamma", "reply", "answer", "truth", "score", "exact", "status"),
    *("answer_retrieved", "steps", "prompt_tokens", "reply_tokens", "model", "recorded"),
    *("note", "tag", "encoding", "verdict", "read_instead"),
)
FLAT_COLUMNS = (*_CSV_COLUMNS, "measure", "seed", "prompt", "diagnosis")


@dataclass(frozen=True)
class Header(Record):
    format: str
    version: int
    trials: int  # how many lines follow, so that a file cut short is known
    run: Heading
    dataset: Dataset


@dataclass(frozen=True)
class Extras(Record):
    """What a line has for an import, besides the fields that are there for people and scripts."""

    note: str
    tag: str
    diagnosis: Any
    description_length: int  # the description is that much of the start of `prompt`
    description_crc32: int
    edge_order: tuple[int, ...]
    record: TrialRecord
    description: str = ""  # only where later steps have one, and the first has none


def _version(run: Run, dataset: Dataset) -> int:
    """The earliest that holds all of it, so that an earlier release can open the file."""
    probe, names = run.settings.probe, {each.name for each in run.variants}
    if "scan" in names or (probe and (probe.kind or probe.earlier_tries or names != {"raw"})):
        return VERSION
    is_plain = not any(graph.relations or graph.types for graph in dataset.graphs)
    is_plain &= all(each.method == each.name for each in run.variants)
    return 1 if is_plain and {*run.settings.tasks} <= {*GRAPHSQA} else 2


@lru_cache(maxsize=256)
def _encoding(variant: Variant) -> str:
    return variant.definition().encoding.key


def checksum(text: str) -> int:
    return zlib.crc32(text.encode(errors="surrogatepass"))


def readable_fields(
    dataset: Dataset, variants: tuple[Variant, ...], entry: Entry
) -> dict[str, Any]:
    trial = entry.trial
    number, variant = divmod(trial.id, len(variants))
    question = dataset.questions[number]
    return {
        "graph": dataset.graphs[question.graph].name,
        "task": question.query.task,
        "question": question.query.text,
        "method": variants[variant].name,
        "encoding": _encoding(variants[variant]),
        **variants[variant].settings.flags,
        "answer": trial.answer,
        "truth": question.truth,
        "score": trial.score,
        "exact": trial.exact,
        "status": trial.status,
        "answer_retrieved": trial.answer_retrieved,
        "model": trial.model.name,
        "reply": "\n".join(step.completion.prefill + step.completion.text for step in trial.steps),
        "prompt": step_prompt(entry.description, trial.steps[0]).text if trial.steps else "",
    }


def _contents(run: Run) -> tuple[Header, Iterator[tuple[Entry, Added]]]:
    """The header and the trials of one moment, though the run may be going on."""

    def read() -> Iterator[Any]:
        with run.store.reading() as connection:
            dataset = load_dataset(run)
            refreshed(run)  # one that has been deleted must not pass for an empty one
            query = "SELECT count(*) FROM trials WHERE run = ?"
            (count,) = connection.execute(query, (run.id,)).fetchone()
            yield Header(FORMAT, _version(run, dataset), count, run.heading, dataset)
            added = read_added(connection, run)
            for entry in read_entries(connection, run):
                yield entry, added.get(entry.trial.id, NOTHING_ADDED)

    items = read()
    return next(items), items


def json_lines(run: Run) -> Iterator[str]:
    """A header line with the graphs and questions, then a line for each stored trial."""
    header, trials = _contents(run)
    yield dump(header) + "\n"
    misread = Misreadings(header.dataset, run.variants)
    for entry, (note, tag, diagnosis) in trials:
        described = (len(entry.description), checksum(entry.description), entry.order)
        apart = "" if all(step.described for step in entry.trial.steps[:1]) else entry.description
        extras = Extras(note, tag, json.loads(diagnosis or "null"), *described, entry.trial, apart)
        # An import does not check it, since it is worked out anew from the record.
        traced = {"read_instead": (misread.of(entry.trial) or Misreading()).edges}
        readable = readable_fields(header.dataset, run.variants, entry)
        yield dump(readable | traced | vars(extras)) + "\n"


def flat_rows(run: Run) -> Iterator[dict[str, Any]]:
    """For each stored trial: the CSV's columns, and the rest that a JSON line has for people."""
    header, trials = _contents(run)
    dataset, misread = header.dataset, Misreadings(header.dataset, run.variants)
    for entry, (note, tag, diagnosis) in trials:
        trial = entry.trial
        question = dataset.questions[trial.id // len(run.variants)]
        graph = dataset.graphs[question.graph]
        yield readable_fields(dataset, run.variants, entry) | {
            "trial": trial.id,
            "nodes": len(graph.nodes),
            "edges": len(graph.edges),
            "level": RUN_TASKS[question.query.task].level,
            "steps": call_count(trial),
            **{f"{kind}_tokens": token_count(trial, kind) for kind in ("prompt", "reply")},
            "recorded": datetime.fromtimestamp(trial.recorded, UTC).isoformat(),
            "note": note,
            "tag": tag,
            "verdict": _verdict(diagnosis),
            "diagnosis": json.loads(diagnosis or "null"),
            "read_instead": list((misread.of(trial) or Misreading()).edges),
        }


def _verdict(diagnosis: str | None) -> str:
    found = json.loads(diagnosis or "null")  # an imported file may hold anything
    return str(found.get("verdict") or "") if isinstance(found, dict) else ""


def csv_lines(run: Run) -> Iterator[str]:
    """A row for each stored trial, without its prompt."""
    yield csv_line(_CSV_COLUMNS)
    for row in flat_rows(run):
        row |= {"answer": _cell(row["answer"]), "truth": _cell(row["truth"])}
        row["read_instead"] = " ".join(map(str, row["read_instead"]))
        yield csv_line(row[column] for column in _CSV_COLUMNS)


def _cell(answer: Any) -> Any:
    is_number = isinstance(answer, int | float) and not isinstance(answer, bool)
    return answer if answer is None or is_number else write_answer(restore_answer(answer))


def csv_line(cells: Iterable[Any]) -> str:
    line = io.StringIO()
    csv.writer(line).writerow(_inert(c) if isinstance(c, str) else c for c in cells)
    return line.getvalue()


def _inert(text: str) -> str:
    """A spreadsheet takes what follows an apostrophe as text, never as a formula."""
    risky = text.startswith(("\t", "\r")) or text.lstrip().startswith(tuple("=+-@＝＋－＠"))
    return "'" * risky + storable(text)


def as_bytes(lines: Iterable[str], *, compressed: bool = False) -> bytes:
    if not compressed:
        return "".join(lines).encode()
    packed = io.BytesIO()
    with gzip.GzipFile(fileobj=packed, mode="wb", compresslevel=4, mtime=0) as file:
        file.writelines(line.encode() for line in lines)
    return packed.getvalue()
