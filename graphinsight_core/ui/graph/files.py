"""Uploading or pasting a graph, and correcting how it is read."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from itertools import count
from pathlib import Path
from typing import Any

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from graphinsight_core.errors import InputError
from graphinsight_core.graphs.readers import MAX_BYTES, ColumnError, ReadOptions, read_bytes
from graphinsight_core.graphs.readers.archives import NODES_NAME
from graphinsight_core.graphs.readers.reading import EDGE_ROLES, NODE_ROLES
from graphinsight_core.ui.shared.address import is_entering, scoped
from graphinsight_core.ui.shared.markup import literal, shortened
from graphinsight_core.ui.shared.sources import Source, use_source

_ACCEPTED, _REFUSED = "accepted_file", "refused_file"
_FORMATS = (
    "Tables (CSV, Excel, Parquet), edge lists, triples, matrices, GraphML, GEXF, GML, DOT, Pajek, "
    "RDF, and JSON, as from LangChain, LlamaIndex, Neo4j or networkx. For a GraphRAG index, "
    "upload its entities and its relationships together."
)
# Each option's label, its help, and its choices other than the file's fields.
_CONTROLS: dict[str, tuple[str, str, dict[Any, str]]] = {
    "source": ("Source", "The column of each edge's first node.", {}),
    "target": ("Target", "The column of each edge's second node.", {}),
    "weight": ("Weight", "The column of weights.", {False: "No weights"}),
    "relation": ("Relation", "The column of relations.", {False: "No relations"}),
    "description": ("Description", "The column that describes edges.", {False: "No descriptions"}),
    "node_name": ("Node name", "The column of the nodes' names.", {}),
    "node_type": ("Node type", "The column of the nodes' types.", {}),
    "node_description": ("Node description", "The column that describes nodes.", {}),
    "directed": ("Direction", "Whatever the file says.", {True: "Directed", False: "Undirected"}),
    "header": ("First row", "For tables.", {True: "Names the columns", False: "Is an edge"}),
    "decimal": ("Decimal mark", "Decides what 1,234 means.", {".": "Point", ",": "Comma"}),
    "sheet": ("Sheet or file", "The one that holds the edges.", {}),
}
_SWITCHES = {"weight": "weighted", "relation": "related", "description": "described"}


@dataclass(frozen=True)
class Offer:
    """A visitor's file. It is kept, read or not, so that other options can be tried."""

    name: str
    data: bytes | Mapping[str, bytes] = field(repr=False)
    number: int = field(default_factory=count().__next__)  # gives it controls of its own
    options: ReadOptions = field(default_factory=ReadOptions)
    # The options to offer, each with the fields that it can name.
    choices: Mapping[str, Iterable[str]] = field(default_factory=dict)
    question: ColumnError | None = None
    nodes: tuple[str, bytes] | None = field(default=None, repr=False)  # a table of them


def _read(offer: Offer) -> None:
    """Make the file the current graph, unless it fails: then the current one stays."""
    try:
        reading = read_bytes(offer.data, offer.name, offer.options, offer.nodes)
        if not reading.graph.edges:
            raise InputError("The file has nodes but no edges, so there is nothing to describe.")
    except InputError as error:
        question = error if isinstance(error, ColumnError) else None
        st.session_state[scoped(_REFUSED, "graph")] = replace(offer, question=question), str(error)
    else:
        _forget_refusal()
        receipt = reading.receipt
        choices = dict.fromkeys(EDGE_ROLES, receipt.columns)
        choices |= dict.fromkeys(NODE_ROLES if receipt.node_columns else (), receipt.node_columns)
        st.session_state[_ACCEPTED] = replace(offer, choices=choices, question=None)
        use_source(Source(reading.receipt, reading.graph, reading.graph))


def _forget_refusal() -> None:
    st.session_state.pop(scoped(_REFUSED, "graph"), None)


def uploader() -> None:
    def uploaded() -> None:
        _forget_refusal()
        files, seen = st.session_state["upload"], st.session_state.get("uploads_seen", ())
        st.session_state["uploads_seen"] = {file.file_id for file in files}
        new = [file for file in files if file.file_id not in seen]
        # A table of nodes goes with the table of edges that came just before it, or just after.
        pair = [file for file in files if file.file_id == st.session_state.get("unpaired")] + new
        kinds = {(bool(NODES_NAME.search(file.name)), Path(file.name).suffix) for file in pair}
        if len(pair) == len(kinds) == 2 and len({suffix for _, suffix in kinds}) == 1:
            new = pair
        st.session_state["unpaired"] = new[0].file_id if len(new) == 1 else None
        if new:
            contents = {file.name: file.getvalue() for file in new}
            data = contents if len(contents) > 1 else new[-1].getvalue()
            _read(Offer(shortened(" + ".join(contents), 80), data))

    st.file_uploader(
        "A graph file, or its tables of edges and of nodes",
        accept_multiple_files=True,
        key="upload",
        on_change=uploaded,
        max_upload_size=MAX_BYTES // 10**6,
        help="It stays in this tab's memory, and is saved only with a benchmark run on it.",
    )
    st.caption(_FORMATS)


def paste_box() -> None:
    st.text_area(
        "Edges, or the text of any graph file",
        placeholder="source,target,weight\nmill,bakery,2\nbakery,cafe,3",
        height=200,
        key="pasted",
        help="Cells copied from a spreadsheet work too.",
        persist_state="session",
    )
    st.button(
        "Read this text",
        on_click=lambda: _read(Offer("Pasted text", st.session_state["pasted"].encode())),
        type="primary",
        help="Replaces the current graph, if the text can be read.",
        width="stretch",
    )


def reading_controls(source: Source, above_graph: DeltaGenerator) -> None:
    """A refused file's problem and the overrides that may solve it, or else the last file's."""
    if is_entering():  # the refused file has left the uploader
        _forget_refusal()
    accepted = st.session_state.get(_ACCEPTED), ""
    offer, problem = st.session_state.get(scoped(_REFUSED, "graph"), accepted)
    if offer is None:
        return
    kept = f"The current graph is still {shortened(source.graph.name, 60)}."
    message = f"{literal(problem)}\n\n{literal(kept)}"
    if question := offer.question:
        with above_graph:  # where there is room for the rows
            st.warning(message, icon=":material/help:")
            _preview(question)
            options = _form(offer, dict.fromkeys(question.options, question.columns), "Read it so")
    else:
        if problem:
            st.error(message, icon=":material/error:")
        with st.expander(literal(f"Change how {shortened(offer.name, 30)} is read")):
            options = _overrides(offer)
            _node_table_uploader(offer)
    if options is not None:
        _read(replace(offer, options=options))
        st.rerun()


def _preview(question: ColumnError) -> None:
    if question.rows:
        cells = ([shortened(cell, 60) for cell in row] for row in question.rows)
        st.dataframe([dict(zip(question.columns[:30], row, strict=False)) for row in cells])


def _node_table_uploader(offer: Offer) -> None:
    def uploaded() -> None:
        file = st.session_state[key]
        _read(replace(offer, nodes=(file.name, file.getvalue()) if file else None))

    key, about = f"node_table_{offer.number}", "For the nodes' names and types."
    if not st.toggle("Add a table of nodes", bool(offer.nodes), key=f"has_{key}", help=about):
        if offer.nodes:
            _read(replace(offer, nodes=None))
            st.rerun()
        return
    st.file_uploader(
        "A table of its nodes",
        key=key,
        on_change=uploaded,
        max_upload_size=MAX_BYTES // 10**6,
        help="With the ids that the edges use, and a column of names, types or descriptions.",
    )


def _overrides(offer: Offer) -> ReadOptions | None:
    choices = {**offer.choices, "directed": (), "header": (), "decimal": ()}
    if isinstance(offer.data, bytes) and not offer.data.startswith(b"PK"):  # as zip and xlsx do
        return _form(offer, choices, "Read again")
    return _form(offer, choices | {"sheet": ()}, "Read again")


def _form(offer: Offer, choices: Mapping[str, Iterable[str]], action: str) -> ReadOptions | None:
    """A control for each of these options. Gives all the options, once the form is sent."""
    chosen = {}
    with st.form(f"reading_{offer.number}_{action}", border=False):
        for place, (option, fields) in enumerate(choices.items()):
            if place % 2 == 0:
                sides = st.columns(2)
            with sides[place % 2]:
                chosen[option] = _control(offer, option, fields)
        kind: Any = "primary" if offer.question else "secondary"
        if not st.form_submit_button(
            action, type=kind, help="With these choices.", width="stretch"
        ):
            return None
    for option in _SWITCHES.keys() & chosen.keys():
        chosen[_SWITCHES[option]] = chosen[option] is not False
        chosen[option] = chosen[option] or None
    return replace(offer.options, **chosen)


def _control(offer: Offer, option: str, fields: Iterable[str]) -> Any:
    label, about, fixed = _CONTROLS[option]
    current, key = getattr(offer.options, option), f"read_{option}_{offer.number}"
    if option == "sheet" and not fields:
        return st.text_input(label, current or "", key=key, help=about).strip() or None
    if option in _SWITCHES and not getattr(offer.options, _SWITCHES[option]):
        current = False
    labels: dict[Any, str] = {None: "Choose…" if offer.question else "Automatic", **fixed}
    if option not in ("directed", "header", "decimal"):
        labels |= {name: name for name in fields}
    values = list(labels)
    picked = st.selectbox(
        label,
        range(len(values)),
        index=values.index(current) if current in values else 0,
        format_func=lambda place: labels[values[place]],
        key=key,
        help=about,
    )
    return values[picked]
