"""The tasks for knowledge graphs."""

import random

import networkx as nx
import pytest

from graphinsight_core.errors import InputError
from graphinsight_core.evaluation.trials import lookup_trial
from graphinsight_core.graphs.examples import example_graph
from graphinsight_core.graphs.graph import Edge, Graph
from graphinsight_core.methods.settings import MethodSettings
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
