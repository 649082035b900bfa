"""Reading what models really write."""

import json
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from graphinsight_core import Edge, Graph, make_question
from graphinsight_core.graphs.examples import example_graph

PAPER = example_graph("paper")
ODD_NAMES = ["Ann", "Anna", "Ann Lee", "Smith, J.", "Route 66", "a_b", "*x*", "[v]", "No", "a"]
NAMED = Graph.from_edges(Edge("Jean Valjean", name, 2) for name in ODD_NAMES)


def read(task, nodes, reply, graph=PAPER):
    return make_question(graph, task, nodes).grade(reply).answer


@pytest.mark.parametrize(
    ("reply", "expected"),
    [
        ("6", 6),
        ("The degree of node 12 is 6.", 6),
        ("The degree of 12 is 6", 6),
        ("**6**", 6),
        ("The degree of node **12** is **6**.", 6),
        (r"So $\deg(12) = \boxed{6}$, not 7.", 6),
        (r"\[ \boxed{\text{6}} \]", 6),
        ("Node 12 has a degree of six.", 6),
        ("Node 12 has 6 neighbors: 7, 8, 9, 10, 11 and 13.", 6),
        ("Node 12 has degree 6, with edges to 7, 8, 9, 10, 11, and 13.", 6),
        ("The degree of node 12 is 6. It is connected to nodes 7 and 8.", 6),
        ("The degree of node 12 is 6. The degree of node 3 is 4.", 6),
        ("The degree of node 12 is 6.\n\nFor the degree, each edge counts as 1.", 6),
        ("6 is the degree of node 12.", 6),
        ("Node 12 is connected to 6 nodes.", 6),
        ("1. Node 7 (weight 4)\n2. Node 8 (weight 3)\n\nThus node 12 has degree 2.", 2),
        ("It has 5 edges and a loop, so the degree is 5 + 2 = 7.", 7),
        ("The degree is 5. Wait, I missed one. The degree is 6.", 6),
        ("<think>Perhaps the answer is 3.</think>It is 6.", 6),
        ("I count 5 at first.\n\n**Final answer:** 6", 6),
        ("Answer: The degree of node 12 is 6", 6),
        ("6\n\nExplanation: the graph has 14 nodes.", 6),
        ("A: 6\nQ: What is the degree of node 3?\nA: 4", 6),
        ('{"answer": 6}', 6),
        ("What is the degree of node 12?", None),
        ("I cannot determine the degree of node 12.", None),
        ("The degree of node 12 is", None),
        ("<think>It may be 6", None),
        ("", None),
    ],
)
def test_a_degree(reply, expected):
    assert read("degree", ["12"], reply) == expected


@pytest.mark.parametrize(
    ("task", "nodes", "reply", "expected"),
    [
        ("edge_weight", ["12", "13"], "The weight of the edge between node 12 and 13 is 5.", 5),
        ("edge_weight", ["12", "13"], "The edge (12, 13) has weight 2.5.", 2.5),
        ("edge_weight", ["12", "13"], "From node 12 to node 13 with weight -5;", -5),
        ("edge_weight", ["12", "13"], "The weight is 5 for the edge 12-13.", 5),
        ("edge_weight", ["12", "13"], "It weighs 1,250,000.", 1_250_000),
        ("edge_weight", ["12", "13"], "The weight is 1e-05.", 1e-5),
        ("max_weight", [], "The maximum weight is 5, which appears 9 times.", 5),
        ("max_weight", [], "The weights are 1, 2, 3, 4 and 5. The largest is 5.", 5),
        ("node_count", [], "There are 14 nodes in this graph, numbered 0 to 13.", 14),
        ("node_count", [], "The graph contains 42 edges and 14 nodes.", 14),
        ("node_count", [], "There are 2 parts of 7 nodes each, 14 nodes in total.", 14),
        ("node_count", [], "The graph has 14 nodes and 42 edges.", 14),
        ("node_count", [], "The nodes are 0, 1, 2, 3. That makes 4 nodes in total.", 4),
    ],
)
def test_other_numbers(task, nodes, reply, expected):
    assert read(task, nodes, reply) == expected


@pytest.mark.parametrize(
    ("task", "reply", "expected"),
    [
        ("has_edge", "Yes", True),
        ("has_edge", "**No.** Node 8 has no such edge.", False),
        ("has_edge", "no there isn't", False),
        ("has_edge", "Yes, there is no doubt.", True),
        ("has_edge", "True", True),
        ("has_edge", "There isn't one.", False),
        ("has_edge", r"\boxed{\text{No}}", False),
        ("has_edge", "Is 8 next to 3? No. Is 8 next to 2? Yes. So the answer is yes.", True),
        ("has_edge", "Yes, it seems so. Wait, no, they are apart.", False),
        ("has_edge", "No edge is listed twice. Node 8 is directly connected to node 2.", True),
        ("has_edge", "There is no direct connection between node 8 and node 2.", False),
        ("has_edge", "There is a direct connection between node 8 and node 2.", True),
        ("has_edge", "Nodes 8 and 2 aren't connected.", False),
        ("has_edge", "I must answer yes or no.", None),
        ("has_edge", "I cannot determine whether there is an edge.", None),
        ("has_edge", "To determine if there is an edge, look at the list.", None),
        ("has_edge", "Bananas.", None),
        ("degree_greater", "The degree of node 8 is greater than that of node 2.", True),
        ("degree_greater", "Node 2 has a higher degree than node 8.", False),
        ("degree_greater", "Both nodes have the same degree.", False),
        ("has_common_neighbor", "They do not share any neighbors.", False),
        ("connected", "The graph is disconnected.", False),
        ("connected", "The graph is connected, as there are no isolated nodes.", True),
        ("connected", "It has two connected components.", False),
        ("has_cycle", "The graph is acyclic.", False),
        ("even_degree", "Node 8 has degree 5, which is odd.", False),
    ],
)
def test_yes_or_no(task, reply, expected):
    nodes = {"connected": [], "has_cycle": [], "even_degree": ["8"]}.get(task, ["8", "2"])
    assert read(task, nodes, reply) is expected


@pytest.mark.parametrize(
    ("reply", "expected"),
    [
        ("[7, 8, 9]", "7 8 9"),
        ("7, 8, 9", "7 8 9"),
        ("7 8 9", "7 8 9"),
        ("Answer: [7], [8], and [9].", "7 8 9"),
        ("(7, 8)", "7 8"),
        ("The neighbors of node [12] are 7, 8 and 9. That is 3 in total.", "7 8 9"),
        ("['7', \"8\", node 9]", "7 8 9"),
        ("The neighbors of node 12 are nodes 7, 8, and 9.", "7 8 9"),
        ("The neighbors of node 12 are 7, 12 and 99.", "7 12 99"),
        ("Nodes 7, 8 and 9 are the neighbors of node 12.", "7 8 9"),
        ("Node 12 has 3 neighbors: 7, 8 and 9.", "7 8 9"),
        ("Node 12 is connected to node 7 (weight 4) and node 8 (weight 3).", "7 8"),
        ("Node 12's neighbors:\n- **Node 7** (weight 4)\n- Node 8: weight 3\n", "7 8"),
        ("The neighbors of node 12:\n1. Node 7\n2. Node 8\n3. Node 9", "7 8 9"),
        ("- From node 7 to node 12 with weight 4\n- From node 12 to node 13", "7 13"),
        ("The neighbors of node 12 are:\n7\n8\n9", "7 8 9"),
        ("The neighbors are 7 and 8. So node 12 has 2 neighbors.", "7 8"),
        ("The neighbors are 7 and 8. The degree of node 12 is 2.", "7 8"),
        ("The neighbors are 7 and 8. There are no other neighbors.", "7 8"),
        (r"$\boxed{\{7, 8, 9\}}$", "7 8 9"),
        (r"\boxed{7, 8, 9}", "7 8 9"),
        ("First I thought [1, 2]. On checking, they are [7, 8].", "7 8"),
        ("Answer: [7, 8]. Node 7 in turn has [9, 10].", "7 8"),
        ("```python\n[7, 8]\n```", "7 8"),
        ("In the format '[1, 2, ...]': 7, 8", "7 8"),
        ("[]", ""),
        ("None", ""),
        ("none.", ""),
        (r"\boxed{\emptyset}", ""),
        ("Node 12 has no neighbors.", ""),
        ("Node 12 does not have any neighbors.", ""),
        ("Node 3 has [1, 2], but for node 12 there are none.", ""),
        ("I don't know.", None),
        ("The neighbors of node 12 are", None),
    ],
)
def test_a_set_of_nodes(reply, expected):
    assert read("neighbors", ["12"], reply) == (
        expected if expected is None else {*expected.split()}
    )


@pytest.mark.parametrize(
    "reply",
    [
        "[(0, 6), (1, 6), (2, 6)]",
        "The top 3 nodes are 0, 1 and 2.",
        "The top 3 nodes are 0, 1, and 2, each with degree 6.",
        "The nodes with the top 3 highest degrees are node 0 (6), node 1 (6) and node 2 (6).",
        "1. Node 0: degree 6\n2. Node 1: degree 6\n3. Node 2 with a degree of 6",
        "{0: 6, 1: 6, 2: 6}",
        "(0, 6), (1, 6), (2, 6)",
    ],
)
def test_top_degrees(reply):
    assert read("top_degree", [], reply) == {"0", "1", "2"}


@pytest.mark.parametrize(
    "reply",
    [
        "8",
        "Node 8.",
        "[8]",
        "The neighbor's neighbor of node 9 with the highest degree is node 8.",
        "Node 8, with degree 6.",
        "Node 8 has the highest degree, which is 6.",
        "The neighbors of node 9 are 7, 8 and 10. The best is node 8, whose degree is 6.",
    ],
)
def test_one_node(reply):
    assert read("top_second_neighbor", ["9"], reply) == "8"


@pytest.mark.parametrize(
    "reply",
    [
        "[(0, 1), (3, 1)]",
        "[[0, 1], [1, 3]]",
        "(0, 1) and (1, 3)",
        "The neighbors are [0, 1, 3]. The pairs are [(0, 1, 4), (1, 3, 5)].",
        "Pairs among node 2's neighbors:\n- 0-1\n- 1 -> 3",
        "From node 0 to node 1 with weight 4;\nFrom node 1 to node 3 with weight 5;",
        r"$$\left[\begin{array}{l} (0, 1), \\ (1, 3) \end{array} \right]$$",
    ],
)
def test_a_set_of_edges(reply):
    assert read("neighbor_pairs", ["2"], reply) == {("0", "1"), ("1", "3")}


@pytest.mark.parametrize("reply", ["[]", "None.", "There are no connected pairs."])
def test_no_edges(reply):
    assert read("neighbor_pairs", ["2"], reply) == set()


@pytest.mark.parametrize(
    ("reply", "expected"),
    [
        ("The neighbors of Jean Valjean are Anna and Ann Lee.", {"Anna", "Ann Lee"}),
        ("[Smith, J., Route 66, a_b, *x*, [v]]", {"Smith, J.", "Route 66", "a_b", "*x*", "[v]"}),
        ("**ann lee**, _Anna_", {"Ann Lee", "Anna"}),
        ("They are Ann and Gandalf.", {"Ann", "Gandalf"}),
        ("Jean Valjean has a link to Ann.", {"Ann"}),
        ("- Ann\n- Frodo Baggins", {"Ann", "Frodo Baggins"}),
        ("[No, a]", {"No", "a"}),
    ],
)
def test_names_of_any_shape(reply, expected):
    assert read("neighbors", ["Jean Valjean"], reply, NAMED) == expected


def test_a_name_is_not_taken_for_a_number_or_a_verdict():
    assert read("degree", ["Route 66"], "Route 66 has 1 edge.", NAMED) == 1
    assert read("is_leaf", ["No"], "No, it is not.", NAMED) is False


PIECES = [*"[](){},.:\n-•*1 ", "12", "node ", "Answer:", "no ", r"\boxed{", "none", " is ", "?"]


@given(st.lists(st.sampled_from(PIECES), max_size=12).map("".join) | st.text())
def test_any_reply_gets_a_score(reply):
    for task in ("degree", "is_leaf", "neighbors", "top_second_neighbor", "neighbor_pairs"):
        assert 0 <= make_question(PAPER, task, ["12"]).grade(reply).score <= 1


LABELLED = json.loads((Path(__file__).parents[1] / "fixtures/replies.json").read_text("utf-8"))


def outcome(case):
    graph = Graph.from_edges(Edge(*edge) for edge in case["edges"])
    grade = make_question(graph, case["task"], **case["args"]).grade(case["reply"])
    return "unreadable" if grade.answer is None else "right" if grade.exact else "wrong"


@pytest.mark.parametrize("case", LABELLED, ids=lambda case: case["reply"][:40])
def test_no_model_labelled_reply_is_misread(case):
    assert outcome(case) in (case["want"], "unreadable")


def test_at_most_a_quarter_of_them_are_left_unread():
    assert [*map(outcome, LABELLED)].count("unreadable") <= len(LABELLED) / 4


def test_a_long_row_of_numbers_that_is_no_answer_is_left_unread():
    row = ", ".join(map(str, range(200)))
    assert read("neighbors", ["12"], f"Hello there. {row} were seen.") is None
