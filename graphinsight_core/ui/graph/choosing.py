"""Choosing an example or generating a graph, and saying what the graph now is."""

import streamlit as st

from graphinsight_core.graphs.examples import EXAMPLES, example_graph
from graphinsight_core.graphs.generators import (
    FAMILIES,
    MAX_DEGREE,
    MAX_EXTRA_EDGES,
    MAX_NODES,
    Recipe,
)
from graphinsight_core.graphs.readers.reading import EDGE_ROLES, NODE_ROLES, Receipt
from graphinsight_core.graphs.summary import counted, headline, summarise
from graphinsight_core.ui.shared.address import scoped
from graphinsight_core.ui.shared.markup import facts_html, literal, plain_errors, shortened
from graphinsight_core.ui.shared.sources import Source, use_source


def example_picker(source: Source) -> None:
    for name, example in EXAMPLES.items():
        st.button(
            example.label,
            key=f"example_{name}",
            on_click=use_source,
            args=(Source.of(name),),
            type="primary" if source.origin == name else "secondary",
            help=headline(example_graph(name)),
            width="stretch",
        )
        st.caption(example.about)


def generator_form(source: Source) -> None:
    start = source.origin if isinstance(source.origin, Recipe) else Recipe()

    def number(field: str, label: str, least: int, most: int, about: str) -> int:
        value: int = getattr(start, field)
        return st.number_input(
            label, least, most, value, key=scoped(f"recipe_{field}", "graph"), help=about
        )

    with st.form(scoped("generator", "graph"), border=False):
        family = st.selectbox(
            "Family",
            FAMILIES,
            index=list(FAMILIES).index(start.family),
            format_func=lambda key: f"{FAMILIES[key].label}: {FAMILIES[key].about}",
            key=scoped("recipe_family", "graph"),
            help="The rule that decides which nodes are linked.",
        )
        left, right = st.columns(2)
        with left:
            nodes = number("nodes", "Nodes", 2, MAX_NODES, "They are named 0, 1, 2 and so on.")
            seed = number("seed", "Seed", 0, 2**32, "The same seed gives the same graph.")
            loops = number("self_loops", "Self-loops", 0, MAX_EXTRA_EDGES, "Added at random.")
            weighted = st.checkbox("Weights", start.weighted, help="Whole numbers from 1 to 5.")
        with right:
            degree = number("degree", "Mean degree", 1, MAX_DEGREE, "Trees and grids ignore it.")
            parts = number("parts", "Separate parts", 1, MAX_NODES // 2, "No edge joins two parts.")
            parallel = number(
                "parallel_edges", "Parallel edges", 0, MAX_EXTRA_EDGES, "Repeats of random edges."
            )
            directed = st.checkbox("Directed", start.directed, help="Edges point a random way.")
        wanted = st.form_submit_button(
            "Generate", type="primary", help="Replaces the current graph.", width="stretch"
        )
    if wanted:
        with plain_errors():
            recipe = Recipe(family, nodes, degree, seed, weighted, directed, loops, parallel, parts)
            use_source(Source.of(recipe))
            st.rerun()


def receipt_view(source: Source) -> None:
    graph, origin = source.graph, source.origin
    summary = summarise(graph)
    oddities = (
        counted(summary.self_loops, "self-loop"),
        counted(summary.parallel_edges, "parallel edge"),
        counted(summary.isolated_nodes, "isolated node"),
    )
    total = summary.weight_sum
    facts = {
        "It has": ", ".join(oddities),
        "Direction": "Directed" if graph.directed else "Undirected",
        "Weights": "None" if total is None else f"They add up to {round(total, 9):,.15g}",
    }
    for label, values in (("Relations", summary.relations), ("Node types", summary.node_types)):
        if values:
            facts[label] = shortened(", ".join(values[:40]), 300)
    if isinstance(origin, str):
        facts["Example"] = EXAMPLES[origin].label
    elif isinstance(origin, Recipe):
        facts["Generated"] = f"{FAMILIES[origin.family].label}, seed {origin.seed}"
    else:
        roles = {role.replace("_", " "): getattr(origin, role) for role in EDGE_ROLES + NODE_ROLES}
        used = ", ".join(f"{role} from “{name}”" for role, name in roles.items() if name)
        facts["Read as"] = f"{origin.format}: {used}" if used else origin.format
    if source.part:
        facts["Part of"] = f"{source.whole.name}: {headline(source.whole)}"
    st.html(facts_html(facts))


def notes_view(source: Source) -> None:
    """What the reader assumed about the current file, and what it left out."""
    if isinstance(source.origin, Receipt) and source.origin.notes:
        heading = f"**How {literal(shortened(source.whole.name, 60))} was read**"
        st.info("\n".join([heading, *(f"- {literal(note)}" for note in source.origin.notes)]))
