"""The tasks for knowledge graphs, and the user's own questions."""

import io
import random

import networkx as nx
import openpyxl
import pytest

from graphinsight_core.errors import InputError
from graphinsight_core.evaluation.trials import lookup_trial
from graphinsight_core.graphs.examples import example_graph
from graphinsight_core.graphs.graph import Edge, Graph
from graphinsight_core.methods.settings import MethodSettings
from graphinsight_core.tasks.own import own_question, read_questions
from graphinsight_core.tasks.questions import make_question, random_question
from graphinsight_core.tasks.table import GRAPHSQA, KNOWLEDGE, TASKS
from graphinsight_core.tasks.typed import typed_question

ISLES, KARATE = example_graph("archipelago"), example_graph("karate")
FACTS = {(edge.source, edge.relation, edge.target) for edge in ISLES.edges}
NETWORK = nx.MultiDiGraph([edge[:2] for edge in ISLES.edges])
RIVER = Graph.from_edges(
    [
        Edge(s, o, relation=r)
        for s, r, o in map(
            str.split,
            ["otter eats perch", "otter eats eel", "otter lives_in river", "heron eats perch"],
        )
    ],
    directed=True,
)


def objects(subject, relation):
    return {o for s, r, o in FACTS if (s, r) == (subject, relation)}


REFERENCE = {
    "has_fact": lambda u, v, r: (u, r, v) in FACTS,
    "objects": objects,
    "relation_count": lambda u, r: len(objects(u, r)),
    "two_hops": lambda u, r, r2: {far for near in objects(u, r) for far in objects(near, r2)},
    "most_connected": lambda: max(sorted(NETWORK), key=NETWORK.degree),
    "shortest_path": lambda u, v: nx.shortest_path_length(NETWORK, u, v),
}


def test_the_sample_has_100_to_150_facts_and_graphsqa_is_untouched():
    assert 100 <= len(FACTS) == len(ISLES.edges) <= 150
    assert all(ISLES.types) and len(GRAPHSQA) == 21 and not {*KNOWLEDGE} & {*GRAPHSQA}


@pytest.mark.parametrize("task", KNOWLEDGE)
def test_truth_evidence_and_typed_wording(task):
    rng = random.Random(1)
    questions = [random_question(ISLES, task, rng) for _ in range(25)]
    for question in questions:
        arguments = question.query.arguments
        assert question.truth == REFERENCE[task](*arguments)
        alone = Graph(ISLES.nodes, tuple(ISLES.edges[n] for n in question.evidence), True)
        assert TASKS[task].solve(alone, *arguments).truth == question.truth
        assert typed_question(ISLES, question.text).truth == question.truth
    if task == "has_fact":
        assert 7 <= sum(question.truth for question in questions) <= 18


@pytest.mark.parametrize("task", ["has_fact", "objects", "relation_count", "two_hops"])
def test_lookup_reads_the_facts_that_the_base_holds(task):
    rng, settings = random.Random(2), MethodSettings(alpha=0, beta=0, gamma=100)
    asked = (random_question(ISLES, task, rng) for _ in range(10))
    assert all(lookup_trial(ISLES, each, settings).grade.exact for each in asked)


@pytest.mark.parametrize(
    ("graph", "relations", "cause"),
    [
        (KARATE, ["eats"], "no relations"),
        (RIVER, [], "takes 1 relation"),
        (RIVER, ["fears"], "no relation 'fears'"),
    ],
)
def test_a_relation_that_cannot_be_asked_about_is_refused(graph, relations, cause):
    with pytest.raises(InputError, match=cause):
        make_question(graph, "objects", [graph.nodes[0]], relations=relations)


@pytest.mark.parametrize(
    ("graph", "text", "given", "truth", "reply"),
    [
        (RIVER, "Does the otter eat eel?", "TRUE", True, "Yes, it does."),
        (RIVER, "How many things does the otter eat?", "2", 2, "Answer: 2"),
        (RIVER, "Where does the otter live?", "River", "river", "Answer: the river"),
        (
            RIVER,
            "What does the otter eat?",
            "perch; eel",
            {"perch", "eel"},
            "Answer: eel and perch",
        ),
        (RIVER, "What does the eel eat?", "none", set(), "Answer: []"),
        (RIVER, "How is the otter tied to the river?", "lives_in", "lives in", "Answer: Lives in."),
        (
            RIVER,
            "Which facts are about the heron?",
            "(heron, perch)",
            {("heron", "perch")},
            "[(heron, perch)]",
        ),
        (KARATE, "Which node leads the club?", "33", "33", "Answer: node 33"),
        (KARATE, "How many friends has node 33?", "17", 17, "Answer: 17"),
        (KARATE, "Which nodes are rivals?", "0,33", {"0", "33"}, "Answer: [33, 0]"),
        (KARATE, "What are the neighbours of node 9?", "2,33", {"2", "33"}, "Answer: [2, 33]"),
        (KARATE, "What is the degree of the node which leads?", "17", 17, "Answer: 17"),
        (KARATE, "Which ties?", "[[1, 3], [1, 2]]", {("1", "3"), ("1", "2")}, "[(1, 2), (3, 1)]"),
        (KARATE, "What is the mean degree?", "4,6", 4.6, "Answer: 4.6"),
    ],
)
def test_the_kind_of_an_own_question_comes_from_its_answer(graph, text, given, truth, reply):
    question = own_question(graph, text, given)
    assert question.truth == truth and question.grade(reply).exact
    assert not question.grade("Answer: No, 99 herons").exact


def test_evidence_is_as_given_or_else_suggested_by_the_named_nodes():
    suggested = own_question(RIVER, "Where is it that the otter lives in?", "river")
    assert (suggested.evidence, suggested.is_evidence_suggested) == ((2,), True)
    given = own_question(
        RIVER, "Who shares a meal?", "otter, heron", "otter eats perch, heron eats perch"
    )
    assert (given.evidence, given.is_evidence_suggested) == ((0, 3), False)


ROWS = [
    ("Question", "Answer"),
    ("What does the otter eat, in all?", "perch, eel"),
    ("Is it café time?", "no"),
]


def workbook():
    book = openpyxl.Workbook()
    book.active.append(["Read me"])
    sheet = book.create_sheet("Quiz")
    for row in [*ROWS[:2], (ROWS[2][0], False)]:
        sheet.append(row)
    book.save(file := io.BytesIO())
    return file.getvalue()


@pytest.mark.parametrize(
    "data",
    [
        "\r\n".join(",".join(f'"{cell}"' for cell in row) for row in ROWS).encode("utf-8-sig"),
        "\n".join(["My quiz", "", *map(";".join, ROWS), ";"]).encode("cp1252"),
        "\n".join("\t".join(("7", *row[::-1])) for row in ROWS).encode("utf-16"),
        workbook(),
    ],
    ids=["csv", "semicolons", "tabs", "xlsx"],
)
def test_a_table_of_questions_reads_the_same_however_it_was_saved(data):
    read = read_questions(RIVER, data)
    assert [(q.text, q.truth) for q in read.questions] == [
        (ROWS[1][0], {"perch", "eel"}),
        (ROWS[2][0], False),
    ]
    assert [row["Kind"] for row in read.rows] == ["nodes", "yes or no"]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("prompt,reply\nWhy?,yes", "needs the columns"),
        ("question,answer\n", "no question below"),
        ("question,answer\nWhy?,yes\nWho?,", "line 3 cannot be used. It has no answer"),
        ("question,answer\nWho?,perch,eel", "line 2 .* a cell too many"),
        ('question,answer\nWho?,"perch, pike"', "Check each name"),
        ("question,answer\nWho?,perch and pike", "Check each name"),
        ("question,answer,evidence\nWho?,perch,heron eel", "no edge of this graph"),
    ],
)
def test_a_row_that_cannot_be_read_is_named(text, cause):
    with pytest.raises(InputError, match=cause):
        read_questions(RIVER, text.encode())


def test_an_answer_that_the_graph_contradicts_is_pointed_out():
    (row,) = read_questions(KARATE, b"question,answer\nWhat is the degree of node 33?,16").rows
    assert row["Remark"] == "The graph gives 17"
