"""Whether a graph can be drawn and fits the model, and choosing a part of one that does not."""

import streamlit as st

from graphinsight_core.errors import InputError
from graphinsight_core.graphs.graph import Graph
from graphinsight_core.graphs.parts import PART_LABELS, Part, comfortable_top
from graphinsight_core.graphs.summary import headline
from graphinsight_core.methods.layout import lay_out
from graphinsight_core.methods.placement import find_blocks
from graphinsight_core.methods.prompts import description
from graphinsight_core.methods.settings import MethodSettings
from graphinsight_core.methods.table import METHODS
from graphinsight_core.models.protocol import PromptSize, PromptText
from graphinsight_core.ui.shared.markup import literal
from graphinsight_core.ui.shared.model_panel import ChosenModel
from graphinsight_core.ui.shared.network import MAX_EDGES, MAX_NODES
from graphinsight_core.ui.shared.sources import Source, use_source

_SIZE = "prompt_size"
_ROOM_TO_ANSWER = 100  # tokens, for a short question and its reply


def prompt_size(graph: Graph, chosen: ChosenModel) -> PromptSize | None:
    """Counted once for a graph and a model, so that no slider's move reaches a server."""
    if chosen.model is None:
        return None
    if (graph, chosen.choice, chosen.model.info) not in st.session_state.get(_SIZE, {}):
        # The least that a prompt about it takes: its sentences, with no question.
        raw = description(lay_out(graph, METHODS["raw"], MethodSettings()))
        size = chosen.model.measure(PromptText(raw.text, "", ""))
        st.session_state[_SIZE] = {(graph, chosen.choice, chosen.model.info): size}
    kept: dict[object, PromptSize] = st.session_state[_SIZE]
    return next(iter(kept.values()))


def overflows(size: PromptSize | None) -> bool:
    return bool(size and size.context and size.tokens + _ROOM_TO_ANSWER > size.context)


def size_in_words(size: PromptSize, chosen: ChosenModel) -> str:
    tokens = f"The description takes {'about ' if size.estimated else ''}{size.tokens:,} tokens"
    if size.context is None:
        return f"{tokens}. The context of {chosen.label} is not known."
    return f"{tokens}, and the context of {chosen.label} holds {size.context:,}."


def size_view(size: PromptSize | None, chosen: ChosenModel) -> None:
    if size is None:
        st.warning(literal(chosen.problem))
    elif overflows(size):
        advice = "A prompt is never cut: use a part of the graph, or a model with more context."
        st.warning(literal(f"{size_in_words(size, chosen)} {advice}"), icon=":material/warning:")
    else:
        share = size.tokens / size.context if size.context else 0.0
        st.progress(share, literal(size_in_words(size, chosen)))


def too_big_to_draw(source: Source) -> None:
    """Stands in for the network view."""
    with st.container(border=True):
        st.markdown(
            f"**This graph is too big to draw**: the view takes {MAX_NODES:,} nodes and "
            f"{MAX_EDGES:,} edges. Work on a part of it, which gets its own truth."
        )
        part_picker(source)


def part_picker(source: Source) -> None:
    whole = source.whole
    own = f"_{hash(whole)}"  # another graph needs other defaults
    with st.container(horizontal=True, vertical_alignment="bottom"):
        kind = st.selectbox(
            "Part",
            PART_LABELS,
            format_func=PART_LABELS.__getitem__,
            key="part_kind",
            help="The top nodes by PageRank; all within some steps of one node; or the largest "
            "part in which every node has k neighbours or more.",
        )
        centre = ""
        if kind == "ego":
            hub = find_blocks(whole, "pagerank").centres[0]
            centre = st.text_input("Around node", hub, key=f"centre{own}", help="Its exact name.")
        label, about = {
            "top": ("Nodes", "How many to keep. The first value suits a small model."),
            "ego": ("Steps", "How far from that node to go, whatever the edges' direction."),
            "core": ("k", "The fewest neighbours that a kept node has."),
        }[kind]
        first = comfortable_top(whole) if kind == "top" else {"ego": 1, "core": 2}[kind]
        size = st.number_input(
            label, 1, value=first, key=f"{kind}_size{own}", help=about, width=130
        )
    with st.container(horizontal=True):
        narrow = st.button("Use this part", type="primary", help="Every page then works on it.")
        widen = source.part and st.button("Use the whole graph", help=headline(whole))
    if narrow or widen:
        try:
            with st.spinner("Cutting the graph"):
                use_source(source.narrowed(Part(kind, size, centre.strip()) if narrow else None))
        except InputError as error:
            st.error(literal(str(error)))
        else:
            st.rerun()
