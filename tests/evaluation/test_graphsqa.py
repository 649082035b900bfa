from collections import Counter, defaultdict
from dataclasses import replace

import pytest

from benchmarks.record import generated
from graphinsight_core import Edge, Graph, InputError, make_question
from graphinsight_core.methods.settings import MethodSettings
from graphinsight_core.run_settings import PRESETS
from graphinsight_core.store.records import restore_graph
from graphinsight_core.tasks.table import GRAPHSQA, TASKS
from tests.small_runs import for_own_graphs, make_dataset


@pytest.fixture(scope="module")
def dataset():
    return make_dataset(generated(24, (15, 40)))


def test_a_seed_decides_the_questions():
    first, again, other = (make_dataset(generated(2, (15, 20), seed=seed)) for seed in (1, 1, 2))
    assert first == again != other


def test_graphs_vary_and_span_the_sizes(dataset):
    graphs = [*map(restore_graph, dataset.graphs)]
    sizes = sorted(len(graph.nodes) for graph in graphs)
    assert (len(graphs), sizes[0], sizes[-1]) == (24, 15, 40)
    assert len({record.recipe.family for record in dataset.graphs}) == 7
    assert any(graph.self_loops for graph in graphs)
    assert any(graph.parallel_edges for graph in graphs)


def test_every_task_is_asked_as_often_and_no_constant_answers_it(dataset):
    truths = defaultdict(list)
    for question in dataset.samples:
        truths[question.query.task].append(question.truth)
    assert {task: len(each) for task, each in truths.items()} == dict.fromkeys(GRAPHSQA, 24)
    for task, each in truths.items():
        assert Counter(each).most_common(1)[0][1] <= 15, task
        assert each.count(()) <= 2, task


def test_a_recorded_question_is_the_question_of_its_graph(dataset):
    for number in range(0, len(dataset.samples), 7):
        sample, query = dataset.sample(number), dataset.samples[number].query
        made = make_question(sample.graph, query.task, query.nodes, query.k)
        assert sample.question == made


def test_the_paper_preset_has_the_papers_counts():
    paper = PRESETS["paper"].settings
    tasks = [task for graph in range(paper.source.graphs) for task in paper.source.tasks_on(graph)]
    macro = sum(TASKS[task].level == "macro" for task in tasks)
    assert (macro, len(tasks) - macro, len(paper.variants)) == (2600, 7800, 10)
    assert set(tasks) == set(GRAPHSQA)


def test_an_own_graph_gets_only_tasks_that_apply_and_no_question_twice():
    graph = Graph.from_edges([Edge(*"ab"), Edge(*"bc")], directed=True)
    settings = for_own_graphs(generated(questions=60), [graph])
    texts = [question.query.text for question in make_dataset(settings, [graph]).samples]
    assert len(texts) == len(set(texts)) > 20
    assert not any("weight" in text for text in texts)
    with pytest.raises(InputError, match="no weights"):
        for_own_graphs(generated(tasks=("edge_weight",)), [graph])


def test_sweeps_vary_one_thing_and_share_the_runs_own_tuning():
    settings = generated(methods=("graphinsight",), sweeps=("ends", "ratio"))
    ends = [(each.settings.alpha, each.settings.beta) for each in settings.variants]
    assert ends[:4] == [(4.5, 10.5), (1.5, 3.5), (9, 21), (15, 35)]
    assert ends[4:] == [(1.5, 13.5), (7.5, 7.5), (10.5, 4.5), (13.5, 1.5)]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"graphs": 0}, "number of graphs"),
        ({"sizes": (60, 15)}, "largest size"),
        ({"sizes": (15, 301)}, "to 300"),
        ({"tasks": ("degre",)}, "No task is called"),
        ({"methods": ()}, "at least one method"),
        ({"methods": ("rw",)}, "No method is called"),
        ({"sweeps": ("delta",)}, "No sweep"),
        ({"graphs": 5000, "questions": 2000}, "up to 1,000,000 trials"),
    ],
)
def test_bad_settings_are_named(change, message):
    with pytest.raises(InputError, match=message):
        generated(**change)


def test_only_real_differences_count():
    settings = generated(methods=("raw", "bfs"))
    assert settings.differences(replace(settings, methods=("bfs", "raw"))) == []
    assert settings.differences(replace(settings, method_settings=MethodSettings(gamma=50))) == [
        "gamma 80, not 50"
    ]
