"""A run as JSON Lines, which can be imported elsewhere, and as CSV for a spreadsheet."""

import csv
import gzip
import io
import zlib
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import lru_cache, partial
from typing import Any

from graphinsight_core.methods.layout import Method
from graphinsight_core.methods.settings import MethodSettings
from graphinsight_core.run_settings import Heading, Variant
from graphinsight_core.store.database import storable
from graphinsight_core.store.misreadings import misreading
from graphinsight_core.store.records import (
    Dataset,
    Entry,
    Record,
    Ruling,
    SampleRecord,
    TrialRecord,
    dump,
    restore_answer,
    step_prompt,
)
from graphinsight_core.store.remarks import Remark, diagnoses, remarks
from graphinsight_core.store.runs import Run
from graphinsight_core.store.trials import entries, evidence_place, load_dataset, stored_statuses
from graphinsight_core.tasks.answers import write_answer
from graphinsight_core.tasks.table import RUN_TASKS

FORMAT, VERSION = "graphinsight-run", 4
_CSV_COLUMNS = (
    *("trial", "graph", "nodes", "edges", "task", "level", "question", "method"),
    *("alpha", "beta", "gamma", "reply", "answer", "truth", "score", "exact", "status"),
    *("answer_retrieved", "steps", "prompt_tokens", "reply_tokens", "model", "recorded"),
    *("note", "tag", "encoding", "verdict", "read_instead", "sample", "position"),
    *("restated", "overruled", "machine_score", "machine_exact"),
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
    overruled: Ruling = ""


def checksum(text: str) -> int:
    return zlib.crc32(text.encode(errors="surrogatepass"))


def readable_fields(
    graph: str, sample: SampleRecord, method: Method, settings: MethodSettings, entry: Entry
) -> dict[str, Any]:
    """What a trial says to people and their scripts, in an export and in `ask --json` alike."""
    trial = entry.trial
    return {
        "sample": entry.sample + 1 if sample.id is None else sample.id,
        "graph": graph,
        "task": sample.label,
        "question": sample.query.text,
        "method": method.name,
        "encoding": method.encoding.key,
        **settings.flags,
        "answer": trial.answer,
        "truth": sample.truth,
        "score": entry.score,
        "exact": entry.exact,
        "overruled": entry.overruled,
        "machine_score": trial.score,
        "machine_exact": trial.exact,
        "restated": trial.restated,
        "status": trial.status,
        "position": evidence_place(sample.evidence, entry.order, settings)[0],
        "answer_retrieved": trial.answer_retrieved,
        "model": trial.model.name,
        "reply": trial.reply,
        "prompt": step_prompt(entry.description, trial.steps[0]).text if trial.steps else "",
    }


_definition = lru_cache(maxsize=256)(Variant.definition)


def fields_in_export(dataset: Dataset, variants: Sequence[Variant], entry: Entry) -> dict[str, Any]:
    sample, variant = dataset.samples[entry.sample], variants[entry.variant]
    graph = dataset.graphs[sample.graph].name
    return readable_fields(graph, sample, _definition(variant), variant.settings, entry)


def _free_name(column: str) -> str:
    """A column of the user's keeps its name, unless an export has a field of that name."""
    return f"sample_{column}" if column in (*FLAT_COLUMNS, *Extras.__annotations__) else column


def own_columns(run: Run) -> list[str]:
    """The further columns of the user's samples, as exports name them."""
    names = (name for sample in load_dataset(run).samples for name in sample.columns)
    return [_free_name(name) for name in dict.fromkeys(names)]


def _trials(run: Run, dataset: Dataset) -> Iterator[tuple[Entry, dict[str, Any]]]:
    """Each stored trial with its readable fields, and with what people have added to it."""
    written, diagnosed = remarks(run), diagnoses(run)
    for entry in entries(run):
        layout = partial(dataset.layout, entry.sample, run.variants[entry.variant])
        misread = misreading(dataset.sample(entry.sample), entry.trial, layout)
        fields = fields_in_export(dataset, run.variants, entry)
        columns = dataset.samples[entry.sample].columns
        fields |= {_free_name(name): value for name, value in columns.items()}
        fields["read_instead"] = list(misread.edges) if misread else []
        fields |= vars(written.get(entry.trial.id, Remark()))
        fields["diagnosis"] = diagnosed.get(entry.trial.id)
        yield entry, fields


def json_lines(run: Run) -> Iterator[str]:
    """A header line with the graphs and questions, then a line for each stored trial."""
    counted, dataset = stored_statuses(run), load_dataset(run)
    yield dump(Header(FORMAT, VERSION, len(counted), run.heading, dataset)) + "\n"
    for entry, fields in _trials(run, dataset):
        if (entry.sample, entry.variant) not in counted:
            continue  # the run is going on, and stored this one after the header was written
        is_in_prompt = fields["prompt"].startswith(entry.description)
        for_import = {
            "description_length": len(entry.description),
            "description_crc32": checksum(entry.description),
            "edge_order": entry.order,
            "record": entry.trial,
            "description": "" if is_in_prompt else entry.description,
        }
        yield dump(fields | for_import) + "\n"


def flat_rows(run: Run) -> Iterator[dict[str, Any]]:
    """For each stored trial: the CSV's columns, and the rest that a JSON line has for people."""
    for entry, fields in _trials(run, dataset := load_dataset(run)):
        trial, sample = entry.trial, dataset.samples[entry.sample]
        graph = dataset.graphs[sample.graph]
        yield fields | {
            "trial": trial.id,
            "nodes": len(graph.nodes),
            "edges": len(graph.edges),
            "level": RUN_TASKS[sample.query.task].level,
            "steps": trial.calls,
            "prompt_tokens": trial.tokens("prompt"),
            "reply_tokens": trial.tokens("reply"),
            "recorded": datetime.fromtimestamp(trial.recorded, UTC).isoformat(),
            "verdict": _verdict(fields["diagnosis"]),
        }


def _verdict(diagnosis: Any) -> str:
    """A diagnosis's verdict, or nothing: an imported file may hold any JSON in its place."""
    return str(diagnosis.get("verdict") or "") if isinstance(diagnosis, dict) else ""


def csv_lines(run: Run) -> Iterator[str]:
    """A row for each stored trial, without its prompt."""
    columns = [*_CSV_COLUMNS, *own_columns(run)]
    yield csv_line(columns)
    for row in flat_rows(run):
        row |= {"answer": _cell(row["answer"]), "truth": _cell(row["truth"])}
        row["read_instead"] = " ".join(map(str, row["read_instead"]))
        yield csv_line(row.get(column) for column in columns)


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
    return storable(f"'{text}" if risky else text)


def as_bytes(lines: Iterable[str], *, compressed: bool = False) -> bytes:
    if not compressed:
        return "".join(lines).encode()
    packed = io.BytesIO()
    with gzip.GzipFile(fileobj=packed, mode="wb", compresslevel=4, mtime=0) as file:
        file.writelines(line.encode() for line in lines)
    return packed.getvalue()
