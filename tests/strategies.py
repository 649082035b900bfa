"""Small awkward graphs for property tests."""

from hypothesis import strategies as st

from graphinsight_core import Edge, Graph
from graphinsight_core.methods.settings import MethodSettings

NAMES = ["0", "1", "2", "10", "12", "007", "Ann", "Anna", "Ann Lee", "b", "x_1", "Zürich"]


@st.composite
def graphs(draw):
    """Directed or not, weighted or not, with self-loops, parallel edges and loose parts."""
    nodes = draw(st.lists(st.sampled_from(NAMES), min_size=3, max_size=9, unique=True))
    weights = st.integers(0, 5) if draw(st.booleans()) else st.none()
    ends = st.sampled_from(nodes)
    edges = draw(st.lists(st.builds(Edge, ends, ends, weights), min_size=1, max_size=22))
    return Graph(tuple(nodes), tuple(edges), draw(st.booleans()))


method_settings = st.builds(
    MethodSettings,
    alpha=st.sampled_from([0, 4.5, 20, 50]),
    beta=st.sampled_from([0, 10.5, 30, 50]),
    gamma=st.sampled_from([0, 35, 80, 100]),
    measure=st.sampled_from(["pagerank", "degree", "betweenness"]),
)
