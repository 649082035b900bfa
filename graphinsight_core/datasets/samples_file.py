"""Reading the user's samples: a row each, with its own graph or its own prompt."""

import json
import math
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from os import PathLike
from pathlib import Path
from typing import Any

from graphinsight_core.datasets.evidence import located
from graphinsight_core.datasets.facts import find_facts
from graphinsight_core.datasets.rows import (
    Row,
    as_row,
    check_bytes,
    check_count,
    column_name,
    read_rows,
)
from graphinsight_core.datasets.sample import MAX_EDGES, Sample, check_size
from graphinsight_core.encodings.patterns import Pattern
from graphinsight_core.errors import InputError
from graphinsight_core.graphs.graph import Graph
from graphinsight_core.graphs.readers import ReadOptions, read_edges, read_file
from graphinsight_core.graphs.summary import counted
from graphinsight_core.methods.own_prompts import LoggedReply, OwnPrompt
from graphinsight_core.models.protocol import Message
from graphinsight_core.tasks.answers import write_answer
from graphinsight_core.tasks.own import own_question
from graphinsight_core.tasks.questions import Question
from graphinsight_core.tasks.typed import typed_question

_MOST_NOTES = 12  # on how the rows' graphs were read
_QUESTION_HEADERS, _PROMPT_HEADERS = ("question", "questions"), ("prompt", "prompts", "messages")
_QUESTION_FIELDS = ("question", "answer", "kind", "evidence", "id")
# Beside any of these, as in a table from Ragas, `answer` is what some model replied.
_TRUTH_COLUMNS = (
    *("truth", "ground_truth", "reference", "reference_answer", "gold", "gold_answer"),
    *("correct_answer", "expected", "expected_answer", "expected_output"),
)
# Fields are known by their names in lower case and in the singular.
_FIELDS = ("graph", "directed", "prompt", "message", "question", "kind", "evidence", "task", "id")


@dataclass(frozen=True)
class SampleOptions:
    graph: Graph | None = None  # for the rows that have neither a graph nor a prompt
    fact: str = ""  # the pattern of a prompt's facts; with none, the known ones are tried
    directed: bool | None = None  # whatever a row's graph or prompt says
    folder: Path | None = None  # where a row's graph file is looked for; None forbids such files
    any_truth: bool = False  # a truth that is not plain is kept as text, for the user's scorer
    questions_only: bool = False  # of a table of questions about `graph`, no other field is read


@dataclass(frozen=True)
class SamplesRead:
    samples: tuple[Sample, ...]
    patterns: Mapping[str, int]  # how many prompts had their facts found by each
    notes: tuple[str, ...]  # how the rows were read, in whole sentences


def samples_from(given: Any, options: SampleOptions) -> SamplesRead:
    """From a file's path, a list of dicts or a DataFrame."""
    if isinstance(given, str | PathLike):
        path = Path(given)
        try:
            check_bytes(path.stat().st_size)
            return read_samples(path.read_bytes(), replace(options, folder=path.parent))
        except OSError as error:
            raise InputError(f"{path} cannot be read: {error.strerror}.") from None
    records = given.to_dict("records") if hasattr(given, "to_dict") else given
    if not isinstance(records, Iterable) or isinstance(records, Mapping | bytes):
        raise InputError("Samples are a file's path, a list of dicts or a DataFrame.")
    rows = []
    for number, record in enumerate(records, 1):
        check_count(number)
        rows.append(as_row(f"item {number}", _plain(record)))
    return _from_rows(rows, replace(options, folder=Path()))


def read_samples(data: bytes, options: SampleOptions) -> SamplesRead:
    check_bytes(len(data))
    headers = _QUESTION_HEADERS + (() if options.questions_only else _PROMPT_HEADERS)
    return _from_rows(read_rows(data, headers), options)


def _plain(value: Any) -> Any:
    """As JSON would hold it, whatever pandas, a workbook or Parquet made of it."""
    value = value.tolist() if hasattr(value, "tolist") else value
    if isinstance(value, Mapping):
        return {str(name): _plain(each) for name, each in value.items()}
    if isinstance(value, list | tuple | set | frozenset):
        return [_plain(each) for each in value]
    if isinstance(value, float):
        return value if math.isfinite(value) else None
    if value is None or isinstance(value, str | int | Graph):
        return value
    return None if str(value) in ("<NA>", "NaT") else str(value)


def _from_rows(rows: Sequence[Row], options: SampleOptions) -> SamplesRead:
    check_count(len(rows))
    if options.fact:
        Pattern(options.fact)  # so that a bad pattern is not blamed on the first row
    roles = _roles(dict.fromkeys(name for row in rows for name in row.fields))
    if options.questions_only:
        roles = {column: role for column, role in roles.items() if role in _QUESTION_FIELDS}
    reader = _RowReader(options, roles)
    samples = []
    for row in rows:
        try:
            samples.append(reader.sample(row))
        except InputError as error:
            raise InputError(f"The samples' {row.place} cannot be used. {error}") from None
    notes = [*_account(samples, reader.patterns), *list(dict.fromkeys(reader.notes))[:_MOST_NOTES]]
    return SamplesRead(tuple(samples), reader.patterns, tuple(notes))


def _roles(columns: Iterable[str]) -> dict[str, str]:
    """The field that each column holds. A column that holds none is left out of the result."""
    names = {column: column_name(column).removesuffix("s") for column in columns}
    truths = [name for name in _TRUTH_COLUMNS if name in names.values()]
    fields = {name: name for name in (*_FIELDS, "answer", "reply", "model")}
    if truths:
        fields |= dict.fromkeys(truths, "answer")
        fields["answer"] = "" if "reply" in names.values() else "reply"
    roles = {column: fields[name] for column, name in names.items() if fields.get(name)}
    for role in set(roles.values()):
        if len(both := [column for column in roles if roles[column] == role]) > 1:
            raise InputError(
                f"Both “{both[0]}” and “{both[1]}” may hold the {role}. Keep only one."
            )
    return roles


@dataclass
class _RowReader:
    options: SampleOptions
    roles: Mapping[str, str]
    patterns: Counter[str] = field(default_factory=Counter)
    notes: list[str] = field(default_factory=list)
    graphs: dict[Graph, Graph] = field(default_factory=dict)  # so that equal ones become one
    files: dict[tuple[str, bool | None], Graph] = field(default_factory=dict)

    def sample(self, row: Row) -> Sample:
        fields = {self.roles[name]: v for name, v in row.fields.items() if name in self.roles}
        text, pattern = str(fields.get("question", "")), ""
        prompt: OwnPrompt | None = None
        if messages := self._messages(fields):
            found = find_facts(messages, self.options.fact)
            prompt, pattern = found.prompt, found.pattern
            self.patterns[pattern] += 1
            graph = self._shared(found.graph, self._direction(fields))
            text = text if text and text.strip() != messages[-1].content.strip() else ""
        elif not text:
            raise InputError("It has no question, prompt or messages.")
        else:
            graph = self._graph(fields)
        question = self._question(graph, text, fields, prompt, pattern)
        logged = None
        if "reply" in self.roles.values():
            logged = LoggedReply(_as_text(fields.get("reply", "")), str(fields.get("model", "")))
        name = _plain(fields.get("id"))
        return Sample(
            graph,
            question,
            id=name if name is None or type(name) is int else str(name),
            task=str(fields.get("task", "")),
            prompt=prompt,
            logged=logged,
            written_truth=_plain(fields.get("answer")),
            columns={k: _plain(v) for k, v in row.fields.items() if k not in self.roles},
        )

    def _messages(self, fields: Mapping[str, Any]) -> list[Message]:
        if len(given := [name for name in ("graph", "prompt", "message") if name in fields]) > 1:
            raise InputError(f"It has both a {given[0]} and a {given[1]}. Give only one of them.")
        if given == ["graph"] or (not given and self.options.graph):
            return []
        content = fields.get(given[0] if given else "question", "")
        if given == ["message"] or isinstance(content, list):
            return _chat(_parsed(content))
        return [Message("user", str(content))] if content else []

    def _direction(self, fields: Mapping[str, Any]) -> bool | None:
        said = str(fields.get("directed", "")).strip().lower()
        if said not in ("", "true", "yes", "1", "false", "no", "0"):
            raise InputError(f"Its `directed` is “{said:.30}”, and should be true or false.")
        if self.options.directed is None and said:
            return said in ("true", "yes", "1")
        return self.options.directed

    def _graph(self, fields: Mapping[str, Any]) -> Graph:
        given, directed = _parsed(fields.get("graph", self.options.graph)), self._direction(fields)
        if isinstance(given, Graph):
            graph = given
        elif isinstance(given, str):
            graph = self._graph_file(given, directed)
        else:
            read = read_edges(given, directed)
            self.notes += read.receipt.notes
            graph = self._shared(read.graph, None)
        check_size(graph)
        return graph

    def _graph_file(self, path: str, directed: bool | None) -> Graph:
        if self.options.folder is None:
            raise InputError(
                "Its graph is a file's path, which an upload cannot use. List its edges."
            )
        if (path, directed) not in self.files:
            read = read_file(self.options.folder / path, ReadOptions(directed=directed))
            self.files[path, directed] = read.graph
            self.notes += read.receipt.notes
        return self.files[path, directed]

    def _shared(self, graph: Graph, directed: bool | None) -> Graph:
        if len(graph.edges) > MAX_EDGES:
            raise InputError(f"It has {len(graph.edges):,} facts, and may have {MAX_EDGES:,}.")
        graph = graph if directed is None else replace(graph, directed=directed)
        return self.graphs.setdefault(graph, replace(graph, name=f"Graph {len(self.graphs) + 1}"))

    def _question(
        self,
        graph: Graph,
        text: str,
        fields: Mapping[str, Any],
        prompt: OwnPrompt | None,
        pattern: str,
    ) -> Question:
        truth, kind = fields.get("answer"), str(fields.get("kind", ""))
        evidence = _parsed(fields.get("evidence", ""))
        if graph is self.options.graph:  # it is the whole graph, so what it lacks is a slip
            return own_question(graph, text, truth, evidence, kind)
        # Beside a prompt the question is only a label, unless the prompt holds those very words.
        is_asked = text and (
            not prompt or any(text.strip() in each.content for each in prompt.messages)
        )
        asked = text if is_asked or not prompt else prompt.question()
        try:
            question = own_question(graph, asked, truth, "", kind, may_lack_facts=True)
        except InputError:
            if not (self.options.any_truth and truth is not None):
                raise
            question = own_question(graph, asked, "as the scorer finds", "", "text")
        question = located(question, graph, evidence, prompt, pattern)
        label = text if text and not is_asked else question.query.asked if prompt else question.text
        return replace(question, query=replace(question.query, text=label))


def _parsed(cell: Any) -> Any:
    """A table's cell may hold a list, written as JSON."""
    if isinstance(cell, str) and cell.lstrip().startswith("["):
        with suppress(ValueError, RecursionError):
            return json.loads(cell)
    return cell


def _as_text(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(_plain(value), ensure_ascii=False)


def _chat(messages: Any) -> list[Message]:
    if not (isinstance(messages, list) and messages and all(isinstance(m, dict) for m in messages)):
        raise InputError("Its messages should be a list of objects, each with a role and content.")
    chat = []
    for number, message in enumerate(messages, 1):
        role, content = message.get("role"), message.get("content")
        if isinstance(content, list) and all(isinstance(part, dict) for part in content):
            texts = [part.get("text") for part in content]
            content = "".join(texts) if all(isinstance(text, str) for text in texts) else None
        if not (isinstance(role, str) and role and isinstance(content, str)):
            raise InputError(f"Its message {number} needs a role, and content that is only text.")
        chat.append(Message(role, content))
    if chat[-1].role == "assistant":
        raise InputError("Its last message is the model's. Move that text to the field `reply`.")
    return chat


def _account(samples: Sequence[Sample], patterns: Counter[str]) -> list[str]:
    questions = [sample.question for sample in samples]
    kinds = Counter(question.query.kind for question in questions)
    listed = ", ".join(f"{count:,} {kind}" for kind, count in kinds.most_common())
    notes = [f"{counted(len(samples), 'sample')}. Their truths are of these kinds: {listed}."]
    for pattern, count in patterns.most_common():
        notes.append(
            f"In {counted(count, 'prompt')}, facts were found by the pattern {pattern}"
            if pattern
            else f"No fact was found in {counted(count, 'prompt')}. These are run and graded, but "
            "cannot be diagnosed. A fact pattern says how their facts are written."
        )
    evidence = Counter(map(_evidence_basis, questions))
    notes.append(f"Evidence: {', '.join(f'{n:,} {basis}' for basis, n in evidence.most_common())}.")
    if silent := sum(each.logged is not None and not each.logged.text for each in samples):
        notes.append(f"{counted(silent, 'row')} with no reply will be graded as empty replies.")
    if kept := dict.fromkeys(name for sample in samples for name in sample.columns):
        notes.append(f"Further columns are kept, to group by: {', '.join(kept)}.")
    return notes


def _evidence_basis(question: Question) -> str:
    if question.lacks_evidence:
        return "not among the facts"
    if not question.evidence:
        return "not known"
    return "suggested" if question.is_evidence_suggested else "as given"


def as_read(sample: Sample) -> dict[str, str]:
    """How a row was read, in words, for its owner to check."""
    question, graph = sample.question, sample.graph
    assert question.query.task and question.truth is not None
    basis, matched = _evidence_basis(question), typed_question(graph, question.text)
    solved = None if sample.prompt or question.lacks_evidence else matched.truth
    remark = ""
    if solved is not None and not matched.grade_answer(question.truth).exact:
        remark = f"The graph gives {write_answer(solved)}"
    edges = f"{counted(len(question.evidence), 'edge')}, " if question.evidence else ""
    return {
        "Question": question.text,
        "Kind": question.query.task.label.removeprefix("Your own: "),
        "Answer": write_answer(question.truth),
        "Facts": f"{len(graph.edges):,}, {'directed' if graph.directed else 'undirected'}",
        "Nodes": ", ".join(question.query.nodes) or "none found",
        "Evidence": edges + basis,
        "Remark": remark,
    }
