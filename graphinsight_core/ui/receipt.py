"""What was read, and whether it fits the model."""

import streamlit as st

from graphinsight_core.encodings.lines import sentence
from graphinsight_core.graphs.generators import FAMILIES, Recipe
from graphinsight_core.graphs.graph import Graph
from graphinsight_core.graphs.samples import SAMPLES
from graphinsight_core.graphs.summary import headline, summarise
from graphinsight_core.methods.layout import lay_out
from graphinsight_core.methods.prompts import description
from graphinsight_core.methods.settings import MethodSettings
from graphinsight_core.methods.table import METHODS
from graphinsight_core.models.protocol import PromptSize, PromptText
from graphinsight_core.ui.markup import facts_html, literal, shortened
from graphinsight_core.ui.model_panel import ChosenModel
from graphinsight_core.ui.sources import Source

_SIZE = "prompt_size"
_ROOM_TO_ANSWER = 100  # tokens, for a short question and its reply


def receipt_view(source: Source) -> None:
    graph, origin = source.graph, source.origin
    summary = summarise(graph)
    counts = {
        "Nodes": summary.nodes,
        "Edges": summary.edges,
        "Self-loops": summary.self_loops,
        "Parallel edges": summary.parallel_edges,
        "Isolated nodes": summary.isolated_nodes,
    }
    with st.container(horizontal=True, horizontal_alignment="distribute"):
        for label, count in counts.items():
            st.metric(label, f"{count:,}", width="content")
    total = summary.weight_sum
    facts = {
        "Direction": "Directed" if graph.directed else "Undirected",
        "Weights": "None" if total is None else f"They add up to {round(total, 9):,.15g}",
        "First edge": shortened(sentence(graph.edges[0]), 200),
    }
    notes: tuple[str, ...] = ()
    if isinstance(origin, str):
        facts["Sample"] = SAMPLES[origin].label
    elif isinstance(origin, Recipe):
        facts["Generated"] = f"{FAMILIES[origin.family].label}, seed {origin.seed}"
    else:
        roles = {"source": origin.source, "target": origin.target, "weight": origin.weight}
        used = ", ".join(f"{role} from “{name}”" for role, name in roles.items() if name)
        facts["Read as"] = f"{origin.format}: {used}" if used else origin.format
        notes = origin.notes
    if source.part:
        facts["Part of"] = f"{source.whole.name}: {headline(source.whole)}"
    st.html(facts_html(facts))
    if notes:
        bullet = "- " * (len(notes) > 1)
        st.info("\n".join(bullet + literal(note) for note in notes), icon=":material/info:")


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
