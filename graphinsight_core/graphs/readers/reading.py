"""What a caller gives to a reader, what a format's parser finds, and what comes back."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import chain
from typing import Literal

from graphinsight_core.errors import InputError
from graphinsight_core.graphs.graph import Graph


@dataclass(frozen=True)
class ReadOptions:
    """The user's overrides. None leaves a choice to the reader."""

    source: str | None = None
    target: str | None = None
    weight: str | None = None
    weighted: bool = True
    directed: bool | None = None
    header: bool | None = None
    decimal: Literal[".", ","] | None = None
    sheet: str | None = None
    relation: str | None = None
    related: bool = True


@dataclass(frozen=True)
class Receipt:
    """How a file was read. `source` and `target` are None where the format fixes them."""

    format: str
    columns: tuple[str, ...] = ()
    source: str | None = None
    target: str | None = None
    weight: str | None = None
    direction_stated: bool = False
    notes: tuple[str, ...] = ()
    relation: str | None = None


@dataclass(frozen=True)
class Reading:
    graph: Graph
    receipt: Receipt


class ColumnError(InputError):
    """The table was parsed, and another choice among `columns` may make it a graph."""

    def __init__(self, message: str, columns: tuple[str, ...] = ()) -> None:
        super().__init__(message)
        self.columns = columns
        self.rows: Sequence[Sequence[str]] = ()  # the first few, where the user has to choose


@dataclass(frozen=True)
class Columns:
    """The edges' attributes as text, fetched a column at a time because most are never used."""

    names: tuple[str, ...]
    cells: Callable[[str], Sequence[str]]
    # Where an edge stands in the file, such as "line 4".
    place: Callable[[int], str]

    @classmethod
    def from_records(
        cls,
        records: Sequence[Mapping[str, str]],
        lines: Sequence[int],
        defaults: Mapping[str, str] | None = None,
    ) -> "Columns":
        absent = defaults or {}
        return cls(
            tuple(dict.fromkeys(chain(chain.from_iterable(records), absent))),
            lambda name: [record.get(name) or absent.get(name, "") for record in records],
            lambda edge: f"line {lines[edge]}",
        )

    @classmethod
    def from_weights(cls, weights: Sequence[str], place: Callable[[int], str]) -> "Columns":
        return cls(("weight",) if any(weights) else (), lambda _: weights, place)


@dataclass(frozen=True)
class Draft:
    format: str
    sources: Sequence[str]
    targets: Sequence[str]
    columns: Columns
    # The id and label of each declared node. A label may be empty.
    nodes: Sequence[tuple[str, str]] = ()
    # What the file says of the whole graph, and of each edge if it says that too.
    directed: bool | None = None
    edge_directed: Sequence[bool | None] = ()
    # For a file that does not say: a guess, and the reason for it.
    likely_directed: tuple[bool, str] | None = None
    source: str | None = None
    target: str | None = None
    # The columns that may hold the weight, likeliest first. None looks for the usual names.
    weight_candidates: Sequence[str] | None = None
    # The decimal mark that goes with the file's separator, for numbers such as 1,234.
    likely_decimal: str | None = None
    # The decimal mark, where the parser wrote the numbers out itself.
    decimal: str | None = None
    notes: Sequence[str] = ()
    # The column that holds the relations by its place. None looks for the usual names.
    relation: str | None = None
    types: Mapping[str, str] = field(default_factory=dict)  # by each node's id
    # Whether it is the custom of such files to list each undirected edge from both its ends.
    lists_both_ways: bool = False
