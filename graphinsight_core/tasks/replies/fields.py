"""Replies that are JSON or a table: finding the one field that answers the question."""

import json
import re
from collections.abc import Iterator

from graphinsight_core.tasks.query import Query

_TABLE = re.compile(r"(?:^[ \t]*\|.*\|[ \t]*(?:\n|$)){3,}", re.MULTILINE)
_JSON = re.compile(r'(?:^|```\w*)\s*((?:\[\s*)?\{\s*"[^"\d].*?)(?:```|\Z)', re.DOTALL)
_ANSWER = re.compile(r"(final )?(answer|result)")
_SUBJECT = re.compile(r"(?i)(nodes?|vertex|pair|edge|source|target|from|to|id|[uvk])( \w)?( id)?")
_OTHER = re.compile(r"\b(no|non|not|explanation|reason\w*|notes?|confidence|question)\b")

Fields = list[tuple[str, str]]


def json_fields(reply: str) -> Fields | None:
    """None unless the reply is or quotes JSON with named fields; empty if that is broken."""
    if not (found := _JSON.findall(reply)):
        return None
    try:
        return [*_flattened("answer", json.loads(found[-1]))]
    except (ValueError, RecursionError):
        return []


def _flattened(key: str, value: object) -> Iterator[tuple[str, str]]:
    if isinstance(value, dict):
        for inner, each in value.items():
            yield from _flattened(inner, each)
    elif isinstance(value, list):
        yield key, f"[{', '.join(map(_item, value))}]"
    elif value is not None:
        yield key, str(value)


def _item(item: object) -> str:
    """A node, or an edge as its two ends."""
    if isinstance(item, dict):
        item = [value for key, value in item.items() if _SUBJECT.fullmatch(key)] or [str(item)]
    if not isinstance(item, list):
        return str(item)
    return str(item[0]) if len(item) == 1 else f"({', '.join(map(str, item))})"


def without_tables(text: str) -> str:
    return _TABLE.sub("\n", text)


def table_fields(reply: str, query: Query) -> Fields:
    """Of the last table: its one row about the asked nodes, or its rows as names and values."""
    if not (tables := _TABLE.findall(reply)):
        return []
    lines = (line.strip().strip("|").split("|") for line in tables[-1].strip().splitlines())
    header, _, *rows = ([cell.strip(" *`") for cell in line] for line in lines)

    def is_asked(row: list[str]) -> bool:
        cells = [cell for key, cell in zip(header, row, strict=False) if _SUBJECT.fullmatch(key)]
        named = {mention.name for mention in query.vocabulary.names.mentions(", ".join(cells))}
        return bool(named) and named == set(query.nodes) if cells else len(rows) == 1

    if len(asked := [*filter(is_asked, rows)]) == 1:
        return [*zip(header, asked[0], strict=False)]
    about_others = re.compile(r"\d|[a-z] [A-Z]")
    return [(row[0], row[1]) for row in rows if len(row) == 2 and not about_others.search(row[0])]


def answering_field(fields: Fields, query: Query) -> str | None:
    """The field called the answer, or named for what was asked. None where there is a doubt."""
    named = (
        (re.sub(r"(?<=[a-z])(?=[A-Z])|[\W_]+", " ", key).lower(), value) for key, value in fields
    )
    left = [(k, v) for k, v in named if not (_OTHER.search(k) or re.search(query.cues.denies, k))]
    own = {*query.task.key.split("_")} if query.task else set()
    for is_it in (
        _ANSWER.fullmatch,
        lambda key: own <= {*key.split()} <= {*own, "is", "has", "the"},
        lambda key: re.search(query.cues.affirms, key) and not _SUBJECT.fullmatch(key),
    ):
        if values := {value for key, value in left if is_it(key)}:
            return values.pop() if len(values) == 1 else None
    return None
