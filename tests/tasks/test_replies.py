"""Reading what models really write. A reply is read as it was meant, or not at all."""

import json
import random
import re
from dataclasses import replace
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from graphinsight_core import Edge, Graph, make_question
from graphinsight_core.graphs.examples import example_graph
from graphinsight_core.tasks.own import own_question
from graphinsight_core.tasks.replies import read_reply

PAPER = example_graph("paper")
ODD_NAMES = ["Ann", "Anna", "Ann Lee", "Smith, J.", "Route 66", "a_b", "*x*", "[v]", "No", "a"]
ODD_NAMES += ["Zoë O'Dare", "Kai Brandt-Lee", '"R&D"', "St. Anne", "C++", "Polish", "polish"]
NAMED = Graph.from_edges(Edge("Jean Valjean", name, 2) for name in ODD_NAMES)
QUESTIONS = {
    "degree": make_question(PAPER, "degree", ["12"]),
    "weight": make_question(PAPER, "edge_weight", ["12", "13"]),
    "count": make_question(PAPER, "node_count"),
    "edge": make_question(PAPER, "has_edge", ["8", "2"]),
    "greater": make_question(PAPER, "degree_greater", ["8", "2"]),
    "neighbors": make_question(PAPER, "neighbors", ["12"]),
    "top": make_question(PAPER, "top_degree"),
    "node": make_question(PAPER, "top_second_neighbor", ["9"]),
    "pairs": make_question(PAPER, "neighbor_pairs", ["2"]),
    "names": make_question(NAMED, "neighbors", ["Jean Valjean"]),
    "named degree": make_question(NAMED, "degree", ["Route 66"]),
    "named leaf": make_question(NAMED, "is_leaf", ["No"]),
    "either": own_question(PAPER, "Is it 7 or 8 that has more than 2 loops, or not?", "7"),
}
# Each answer, with replies that plainly give it.
PLAIN = [
    ("degree", 6, ["6", "**6**", "Node 12 has a degree of six.", "6 is the degree of node 12."]),
    (
        "degree",
        6,
        [r"\[ \boxed{\text{6}} \]", '{"degree": 6}', '{"answer": 6, "a": 1}'],
    ),
    ("degree", 6, ["<think>Perhaps 3.</think>It is 6.", "I count 5.\n\n**Final answer:** 6"]),
    ("degree", 6, ["Answer: 5. Wait, I missed one. So the degree is 6.", "<answer>6</answer>"]),
    ("degree", 6, ["A: 6\nQ: What of node 3?\nAnswer: 4", "6, as stated in the description"]),
    ("degree", 6, ["1. Count the edges.\n2. There are 5, and one more.\n\nAnswer: 6"]),
    ("degree", 12, ["12", "The degree of node 12 is 12."]),
    ("weight", -2.5, ["The edge (12, 13) has weight −2.5.", "The weight is -2.5"]),
    ("weight", 1_250_000, ["1,250,000", "1.25e6"]),
    ("count", 24, ["There are twenty four nodes.", "The graph has 24 vertices in total."]),
    ("edge", True, ["Yes", "True", "Yes, there is an edge between node 8 and node 2."]),
    ("edge", True, ["There is a direct connection between node 8 and node 2."]),
    ("edge", False, ["**No.** Node 8 is not connected to node 2.", r"\boxed{\text{No}}"]),
    ("edge", False, ["There isn't a direct connection between 8 and 2", "The answer is no."]),
    ("greater", True, ["The degree of node 8 is greater than the degree of node 2."]),
    ("neighbors", {"7", "8"}, ["[7, 8]", "7 8", "7,8,", "Answer: [7], and [8].", "['7', node 8]"]),
    ("neighbors", {"7", "8"}, ["Nodes 7 and 8 are the neighbours of node 12.", "1. 7\n2. 8"]),
    (
        "neighbors",
        {"7", "8"},
        ["Node 12's neighbors:\n- **Node 7**\n- Node 8", "```py\n[7, 8]\n```"],
    ),
    ("neighbors", {"7", "8"}, ["[7, 8]. This is because the edge to node 7 has a weight of 4."]),
    ("neighbors", {"7", "12", "99"}, ["The neighbors of node 12 are 7, 12 and 99."]),
    ("neighbors", set(), ["[]", "None", "No nodes.", "Node 12 does not have any neighbors."]),
    ("top", {"0", "1", "2"}, ["[(0, 6), (1, 6), (2, 6)]", "The top 3 nodes are 0, 1 and 2."]),
    ("node", "8", ["Node 8.", "[8]", "8. The node id is 8."]),
    ("node", "[7, 8]", ["Answer: 8, 7"]),
    (
        "pairs",
        {("0", "1"), ("1", "3")},
        ["[[0, 1], [3, 1]]", "(0, 1, 4) and (1, 3, 5)", "- 0-1\n- 1->3"],
    ),
    ("pairs", set(), ["[]", "There are no connected pairs."]),
    (
        "names",
        {"Anna", "Ann Lee"},
        ["**ann lee**, _Anna_", "A. Anna\nB. Ann_Lee", "* Anna, Ann Lee"],
    ),
    (
        "names",
        {"Smith, J.", "Route 66", "a_b", "*x*", "[v]"},
        ["[Smith, J., Route 66, a_b, *x*, [v]]"],
    ),
    ("names", {"Zoë O'Dare", "Kai Brandt-Lee"}, ["Zoe O’Dare and Kai Brandt‑Lee"]),
    ("names", {"Zoë O'Dare", '"R&D"', "St. Anne"}, ["[:Zoë_O_Dare, :R_D, :St__Anne]"]),
    ("names", {"No", "a", "polish", "C++"}, ["[No, a, polish, c++]"]),
    ("names", {"Ann", "Frodo Baggins"}, ["[Ann, Frodo Baggins]"]),
    ("named degree", 1, ["Route 66 has 1 edge."]),
    ("named leaf", False, ["No, it is not."]),
]
PLAIN = [(key, reply, answer) for key, answer, replies in PLAIN for reply in replies]
UNREAD = {
    "degree": [
        *("", "It is not 6.", ">6", "at least 6", "6 or 7", "6-7", "6 to 12", "6?", "2 * 3", "2,5"),
        *("The degree of node 12 is", "The degree of node 5 is 12.", "The graph has 14 nodes."),
        *("6. Actually 7.", "6, because it has 7 edges", "Answer: 5\nAnswer: 6", "one of them"),
        *(
            "<think>It may be 6",
            "If it is a loop, the answer is 7.",
            "What is the degree of node 12?",
        ),
    ],
    "edge": [
        *(
            "Yes?",
            "Yes and no",
            "No idea",
            "Not",
            "No edge is listed",
            "Yes... wait, no.",
            "No, it is.",
        ),
        *("Yes, there is no edge.", "Is there a direct connection between node 8 and node 2"),
        "No. There is a direct connection between node 8 and node 2.",
        "There is no direct connection between node 8 and node 3.",
    ],
    "greater": ["The degree of node 2 is greater than the degree of node 8."],
    "neighbors": [
        *(
            "[7, 8, ...]",
            "7-9",
            "between 7 and 9",
            "All but 7",
            "3 neighbors",
            "There are 3.",
            "[7, 8",
        ),
        *("7, 8 and", "No other neighbors", "None is given.", "Not connected", "(12, 7), (12, 8)"),
        *(
            "For node 12, 7 and 8",
            "The neighbors of node 5 are 7 and 8",
            "[7, maybe]",
            "7 (4), 8 (3)",
        ),
        *("[7, 8], because 9 is also connected", "[7, 8]. So node 9 is a neighbor."),
        *("[7, 8], since 8 is not connected", "[7, 8]. However, we exclude 8."),
    ],
    "names": ["POLISH", "C#", "Ann's neighbor", "Ann\nSure Thing", "[Anna, Brandt]", "Ann Anna"],
    "either": ["7 or 8", "9 or 8", "not 7", "more than 7"],
}


@pytest.mark.parametrize(("key", "reply", "answer"), PLAIN)
def test_a_plain_reply_is_read(key, reply, answer):
    assert QUESTIONS[key].grade(reply).answer == answer


@pytest.mark.parametrize(("key", "reply"), [(k, r) for k, each in UNREAD.items() for r in each])
def test_any_other_is_not(key, reply):
    assert QUESTIONS[key].grade(reply).answer is None


@pytest.mark.parametrize("seed", range(3))
def test_words_that_the_reader_does_not_know_never_make_another_answer(seed):
    rng = random.Random(seed)
    unknown = ["never", "barely", "minus", "unlike", "blorf", "Blorf", "nicht", "Maybe", "≠", "未"]
    for key, reply, answer in PLAIN * 5:
        if "Frodo" in reply:  # a word put into an invented name makes another invented name
            continue
        parts = re.split("( |\n)", reply)
        for word in rng.choices(unknown, k=rng.randint(1, 3)):
            parts.insert(rng.randint(0, len(parts)), f" {word} ")
        assert QUESTIONS[key].grade("".join(parts)).answer in (answer, None), "".join(parts)


@pytest.mark.parametrize(
    ("key", "reply", "answer"),
    [
        ("degree", "6, because the edges are lis", 6),
        ("degree", "1 + 1 + 1", None),
        ("degree", "66666", None),
        ("neighbors", "[7, 8], as there is an ed", {"7", "8"}),
        ("pairs", "[0, 1], [1, 3], [3, 4], ", None),
    ],
)
def test_a_reply_that_was_cut_off_is_read_only_if_it_had_got_to_its_reasons(key, reply, answer):
    assert read_reply(QUESTIONS[key].query, reply, is_cut_off=True) == answer


PIECES = [*"[](){},.:\n->•*1 ", "12", "node ", "Answer:", "no ", r"\boxed{", "none", " is ", "Ann"]


@given(st.lists(st.sampled_from(PIECES), max_size=12).map("".join) | st.text())
def test_any_reply_gets_a_score(reply):
    own = [own_question(PAPER, "What?", truth) for truth in ("x; y", "x -> y", "(x, y)", "x")]
    for question in (*QUESTIONS.values(), *own):
        assert 0 <= question.grade(reply).score <= 1


LABELLED = json.loads((Path(__file__).parents[1] / "fixtures/replies.json").read_text("utf-8"))


def question_of(case):
    graph = Graph.from_edges(edges := [Edge(*edge) for edge in case["edges"]])
    graph = replace(graph, directed=bool(edges[0].relation))
    return make_question(graph, case["task"], **case["args"])


@pytest.mark.parametrize("case", LABELLED, ids=lambda case: case["reply"][:40])
def test_no_model_labelled_reply_is_misread(case):
    grade = question_of(case).grade(case["reply"])
    assert grade.answer is None or case["want"] == ("right" if grade.exact else "wrong")
