"""Uploading or pasting a graph, and correcting how it is read."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import count
from typing import Any, cast

import streamlit as st

from graphinsight_core.errors import InputError
from graphinsight_core.graphs.readers import (
    FORMATS,
    MAX_BYTES,
    ColumnError,
    ReadOptions,
    read_bytes,
)
from graphinsight_core.ui.shared.address import is_entering, scoped
from graphinsight_core.ui.shared.markup import literal, shortened
from graphinsight_core.ui.shared.sources import Source, use_source

_ACCEPTED, _REFUSED = "accepted_file", "refused_file"
_AUTOMATIC = "Automatic"
_NO_WEIGHTS = "No weights"
_ROLES, _MOST_ROLES = ("Not used", "Source", "Target", "Relation", "Weight"), 24


@dataclass(frozen=True)
class Offer:
    """A visitor's file. It is kept, read or not, so that other options can be tried."""

    name: str
    data: bytes = field(repr=False)
    number: int = field(default_factory=count().__next__)  # gives it controls of its own
    options: ReadOptions = field(default_factory=ReadOptions)
    columns: tuple[str, ...] = ()
    rows: Sequence[Sequence[str]] = ()  # the first few, while the user is being asked about them
    nodes: tuple[str, bytes] | None = field(default=None, repr=False)  # a table of them


def _read(offer: Offer) -> None:
    """Make the file the current graph, unless it fails: then the current one stays."""
    try:
        reading = read_bytes(offer.data, offer.name, offer.options, offer.nodes)
        if not reading.graph.edges:
            raise InputError("The file has nodes but no edges, so there is nothing to describe.")
    except InputError as error:
        columns, rows = (error.columns, error.rows) if isinstance(error, ColumnError) else ((), ())
        offer = replace(offer, columns=columns or offer.columns, rows=rows or offer.rows)
        st.session_state[scoped(_REFUSED, "graph")] = offer, str(error)
    else:
        _forget_refusal()
        st.session_state[_ACCEPTED] = replace(offer, rows=(), columns=reading.receipt.columns)
        use_source(Source(reading.receipt, reading.graph, reading.graph))


def _forget_refusal() -> None:
    st.session_state.pop(scoped(_REFUSED, "graph"), None)


def uploader() -> None:
    def uploaded() -> None:
        _forget_refusal()
        if file := st.session_state["upload"]:
            _read(Offer(file.name, file.getvalue()))

    st.file_uploader(
        "A graph file",
        key="upload",
        on_change=uploaded,
        max_upload_size=MAX_BYTES // 10**6,
        help="It stays in this tab's memory, and is saved only with a benchmark run on it.",
    )
    st.caption(f"Formats: {', '.join(FORMATS)}.")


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


def reading_controls(source: Source) -> None:
    """A refused file's problem and the overrides that may solve it, or else the last file's."""
    if is_entering():  # the refused file has left the uploader
        _forget_refusal()
    accepted = st.session_state.get(_ACCEPTED), ""
    offer, problem = st.session_state.get(scoped(_REFUSED, "graph"), accepted)
    if offer is None:
        return
    if problem:
        kept = f"The current graph is still {shortened(source.graph.name, 60)}."
        show = st.warning if offer.rows else st.error
        show(f"{literal(problem)}\n\n{literal(kept)}", icon=":material/error:")
    if problem and offer.rows:
        if options := _role_form(offer):
            _read(replace(offer, options=options))
            st.rerun()
        return
    title = literal(f"Change how {shortened(offer.name, 30)} is read")
    with st.expander(title, expanded=bool(problem and offer.columns)):
        options = _override_form(offer)
        _node_table_uploader(offer)
    if options is not None:
        _read(replace(offer, options=options))
        st.rerun()


def _role_form(offer: Offer) -> ReadOptions | None:
    """For a table that can be read two ways: its first rows, and a role for each column."""
    import pandas as pd  # slow to import, and few files need this

    from graphinsight_core.ui.shared.charts import show_table

    columns = offer.columns[:_MOST_ROLES]
    show_table(pd.DataFrame([row[: len(columns)] for row in offer.rows], columns=columns))
    with st.form(f"roles_{offer.number}", border=False):
        with st.container(horizontal=True):
            roles = {
                column: st.selectbox(
                    literal(shortened(column, 18)),
                    _ROLES,
                    key=f"role_{place}_{offer.number}",
                    help="What this column holds.",
                    width=110,
                )
                for place, column in enumerate(columns)
            }
        about = "One column is the source and one the target. The rest are optional."
        if not st.form_submit_button("Read it so", type="primary", help=about, width="stretch"):
            return None
    given = {role: [c for c in columns if roles[c] == role] for role in _ROLES[1:]}
    if not (given["Source"] and given["Target"]) or max(map(len, given.values())) > 1:
        st.error("Choose one source and one target, and no role twice.")
        return None
    source, target, relation, weight = (next(iter(each), None) for each in given.values())
    chosen = {"relation": relation, "related": bool(relation), "weighted": bool(weight)}
    return replace(offer.options, source=source, target=target, weight=weight, **cast(Any, chosen))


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
        help="With the ids that the edges use, and a column of labels or of types.",
    )


def _override_form(offer: Offer) -> ReadOptions | None:
    def choose(label: str, name: str, choices: dict[Any, str], about: str) -> Any:
        values, current = [None, *choices], getattr(offer.options, name)
        is_off = {"weight": not offer.options.weighted, "relation": not offer.options.related}
        current = False if is_off.get(name) else current
        picked = st.selectbox(
            label,
            range(len(values)),
            index=values.index(current) if current in values else 0,
            format_func=lambda place: choices.get(values[place], _AUTOMATIC),
            key=f"read_{name}_{offer.number}",
            help=about,
        )
        return values[picked]

    columns = {column: column for column in offer.columns}
    fields: dict[str, tuple[str, dict[Any, str], str]] = {
        "source": ("Source", columns, "The column of each edge's first node."),
        "target": ("Target", columns, "The column of each edge's second node."),
        "weight": ("Weight", {False: _NO_WEIGHTS} | columns, "The column or attribute of weights."),
        "relation": ("Relation", {False: "No relations"} | columns, "The column of relations."),
        "directed": (
            "Direction",
            {True: "Directed", False: "Undirected"},
            "Whatever the file says.",
        ),
        "header": ("First row", {True: "Names the columns", False: "Is an edge"}, "For tables."),
        "decimal": ("Decimal mark", {".": "Point", ",": "Comma"}, "Decides what 1,234 means."),
    }
    with st.form(f"overrides_{offer.number}", border=False):
        sides, chosen = st.columns(2), {}
        for place, (name, (label, choices, about)) in enumerate(fields.items()):
            with sides[place % 2]:
                chosen[name] = choose(label, name, choices, about)
        if offer.data.startswith(b"PK"):  # a workbook is a zip file
            sheet = st.text_input("Sheet", offer.options.sheet or "", help="Its name, on its tab.")
            chosen["sheet"] = sheet.strip() or None
        if not st.form_submit_button("Read again", help="With these choices.", width="stretch"):
            return None
    weight, relation = chosen.pop("weight"), chosen.pop("relation")
    chosen |= {"relation": relation or None, "related": relation is not False}
    return ReadOptions(weight=weight or None, weighted=weight is not False, **chosen)
