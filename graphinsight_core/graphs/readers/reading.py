"""What a caller gives to a reader, and what comes back."""

from dataclasses import dataclass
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


@dataclass(frozen=True)
class Reading:
    graph: Graph
    receipt: Receipt


class ColumnError(InputError):
    """The table was parsed, and another choice among `columns` may make it a graph."""

    def __init__(self, message: str, columns: tuple[str, ...] = ()) -> None:
        super().__init__(message)
        self.columns = columns
