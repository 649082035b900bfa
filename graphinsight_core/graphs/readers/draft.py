"""What each format's parser finds in a file, before names, weights and direction are settled."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain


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
