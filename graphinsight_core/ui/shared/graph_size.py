"""Whether a graph can be drawn and fits the model, and choosing a part of one that does not."""

import streamlit as st

from graphinsight_core.encodings.table import ENCODINGS, FREE_ENCODINGS, SENTENCES, Encoding
from graphinsight_core.graphs.graph import Graph
from graphinsight_core.graphs.parts import PART_LABELS, Part, comfortable_size
from graphinsight_core.graphs.summary import headline
from graphinsight_core.methods.layout import lay_out
from graphinsight_core.methods.placement import find_blocks
from graphinsight_core.methods.prompts import description
from graphinsight_core.methods.settings import MethodSettings
from graphinsight_core.methods.table import METHODS, with_encoding
from graphinsight_core.models.protocol import Model, PromptSize, PromptText
from graphinsight_core.ui.shared.address import flag, one_of, scoped
from graphinsight_core.ui.shared.markup import facts_html, literal, plain_errors, quiet
from graphinsight_core.ui.shared.model_panel import ChosenModel
from graphinsight_core.ui.shared.network import MAX_EDGES, MAX_NODES
from graphinsight_core.ui.shared.sources import use_source
from graphinsight_core.ui.shared.workspace import Workspace

_SIZE, _FITTING = "prompt_size", "fitting_size"
_PART_SHARE = 0.75  # of the context; the rest is for retrieved facts, the question and the reply
_ROOM_TO_ANSWER = 100  # tokens, for a short question and its reply


def _measured(graph: Graph, model: Model, encoding: Encoding = SENTENCES) -> PromptSize:
    """The least that a prompt about it takes: its sentences, with no question."""
    raw = description(lay_out(graph, with_encoding(METHODS["raw"], encoding), MethodSettings()))
    return model.measure(PromptText(raw.text, "", ""))


def _fitting_size(whole: Graph, chosen: ChosenModel) -> int:
    def fits(part: Graph) -> bool:
        size = _measured(part, chosen.model) if chosen.model else None
        return not (size and size.context) or size.tokens <= _PART_SHARE * size.context

    subject = (whole, chosen.choice, chosen.model and chosen.model.info)
    if subject not in st.session_state.get(_FITTING, {}):
        st.session_state[_FITTING] = {subject: comfortable_size(whole, fits)}
    nodes: int = st.session_state[_FITTING][subject]
    return nodes


def prompt_size(graph: Graph, chosen: ChosenModel) -> PromptSize | None:
    """Counted once for a graph and a model, so that no slider's move reaches a server."""
    if chosen.model is None:
        return None
    if (graph, chosen.choice, chosen.model.info) not in st.session_state.get(_SIZE, {}):
        size = _measured(graph, chosen.model)
        st.session_state[_SIZE] = {(graph, chosen.choice, chosen.model.info): size}
    kept: dict[object, PromptSize] = st.session_state[_SIZE]
    return next(iter(kept.values()))


def overflows(size: PromptSize | None) -> bool:
    return bool(size and size.context and size.tokens + _ROOM_TO_ANSWER > size.context)


def size_view(size: PromptSize | None, chosen: ChosenModel) -> None:
    if size is None:
        st.warning(literal(chosen.problem))
        return
    said = f"The text takes {'about ' if size.estimated else ''}{size.tokens:,} tokens"
    if size.context:
        share = size.tokens / size.context
        said += f": {share:.0%} of the {size.context:,} that {chosen.label} can read."
    else:
        said += f". It is not known how many {chosen.label} can read."
    if overflows(size):
        advice = "A prompt is never cut: use a part of the graph, or a model with more context."
        st.warning(literal(f"{said} {advice}"), icon=":material/warning:")
    else:
        quiet(said)


def encoding_costs(graph: Graph, chosen: ChosenModel) -> None:
    """Counted only when it is opened, since a server may have to do that."""
    panel = st.expander(
        "Its length in other encodings", **flag("tokens").widget(argument="expanded")
    )
    if panel.open and chosen.model:
        encodings = (ENCODINGS[key] for key in FREE_ENCODINGS)
        sizes = {each.label: _measured(graph, chosen.model, each) for each in encodings}
        plain = sizes[SENTENCES.label].tokens
        costs = {
            label: f"{'about ' if size.estimated else ''}{size.tokens:,}"
            + f" ({size.tokens / plain:.0%})"
            + (", too long for the context" if overflows(size) else "")
            for label, size in sizes.items()
        }
        panel.html(facts_html(costs))


def too_big_to_draw(workspace: Workspace) -> None:
    """Stands in for the network view."""
    with st.container(border=True):
        st.markdown(
            f"**This graph is too big to draw**: the view takes {MAX_NODES:,} nodes and "
            f"{MAX_EDGES:,} edges. Work on a part of it, which gets its own truth."
        )
        part_picker(workspace)


def part_picker(workspace: Workspace) -> None:
    """It starts on the part in use."""
    source = workspace.source
    whole, part = source.whole, source.part
    with st.container(horizontal=True, vertical_alignment="bottom"):
        about = (
            "Nodes that hang together, grown from the top one; the top nodes by PageRank; all "
            "within some steps of one node; or the largest part in which every node has k "
            "neighbours or more."
        )
        in_use = part.kind if part else None
        kinds = one_of("part_kind", PART_LABELS, in_use, of=("graph",), private=True)
        kind = kinds.menu("Part", about, PART_LABELS.__getitem__)
        centre = ""
        if kind == "ego":
            hub = (part and part.centre) or find_blocks(whole, "pagerank").centres[0]
            key = scoped("centre", "graph")
            centre = st.text_input("Around node", hub, key=key, help="Its exact name.")
        label, about = {
            "connected": ("Nodes", "How many to keep. The first value fits the model's context."),
            "top": ("Nodes", "How many to keep. Few of them may be linked to each other."),
            "ego": ("Steps", "How far from that node to go, whatever the edges' direction."),
            "core": ("k", "The fewest neighbours that a kept node has."),
        }[kind]
        if part and part.kind == kind:
            first = max(1, part.size)
        else:
            first = {"ego": 1, "core": 2}.get(kind) or _fitting_size(whole, workspace.chosen)
        key = scoped(f"{kind}_size_{first}", "graph")
        size = st.number_input(label, 1, value=first, key=key, help=about, width=130)
    with st.container(horizontal=True):
        narrow = st.button("Use this part", type="primary", help="Every page then works on it.")
        widen = source.part and st.button("Use the whole graph", help=headline(whole))
    if narrow or widen:
        with plain_errors(), st.spinner("Cutting the graph"):
            use_source(source.narrowed(Part(kind, size, centre.strip()) if narrow else None))
            st.rerun()
