"""What a caller gives to a reader, and what comes back: a graph and its receipt, or a question."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Literal

from graphinsight_core.errors import InputError
from graphinsight_core.graphs.graph import Graph

# The options that each name the field of a role. A receipt names them too.
EDGE_ROLES = ("source", "target", "relation", "weight", "description")
NODE_ROLES = ("node_name", "node_type", "node_description")


@dataclass(frozen=True)
class ReadOptions:
    """The user's answers and overrides. None leaves a choice to the reader."""

    source: str | None = None
    target: str | None = None
    weight: str | None = None
    weighted: bool = True
    directed: bool | None = None
    header: bool | None = None
    decimal: Literal[".", ","] | None = None
    sheet: str | None = None  # of a workbook; or a file in an archive or a folder
    relation: str | None = None
    related: bool = True
    description: str | None = None
    described: bool = True
    node_name: str | None = None
    node_type: str | None = None
    node_description: str | None = None


@dataclass(frozen=True)
class Receipt:
    """How a file was read: its fields, the one that took each role, and what was assumed."""

    format: str
    columns: tuple[str, ...] = ()
    source: str | None = None
    target: str | None = None
    weight: str | None = None
    direction_stated: bool = False
    notes: tuple[str, ...] = ()
    relation: str | None = None
    description: str | None = None
    node_columns: tuple[str, ...] = ()
    node_name: str | None = None
    node_type: str | None = None
    node_description: str | None = None

    @property
    def left_out(self) -> tuple[str, ...]:
        """The notes on what the file holds and the graph does not."""
        return tuple(note for note in self.notes if note.startswith("Left out"))


@dataclass(frozen=True)
class Reading:
    graph: Graph
    receipt: Receipt


@dataclass(eq=False)
class ColumnError(InputError):
    """A question: the file can be read in several ways, and `options` would settle which.

    `columns` are the fields to choose from, and `rows` the first few records, to choose by.
    """

    message: str
    options: Sequence[str]
    columns: Sequence[str] = ()
    rows: Sequence[Sequence[str]] = ()

    def __str__(self) -> str:
        return self.message

    def with_options(self, spell: Callable[[str], str]) -> InputError:
        """The same question, ending with its options as a command or a function spells them."""
        return InputError(f"{self} Settle it with {', '.join(map(spell, self.options))}.")
