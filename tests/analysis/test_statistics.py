import numpy as np
import pandas as pd
import pytest
from scipy import stats

from graphinsight_core import InputError
from graphinsight_core.analysis.published import published
from graphinsight_core.analysis.report import CONSTANT
from graphinsight_core.analysis.statistics import means, verdict, wilcoxon_p
from graphinsight_core.evaluation.pairing import pair_runs
from graphinsight_core.evaluation.replay import load_trial
from graphinsight_core.evaluation.reports import report_of
from graphinsight_core.evaluation.runs import create_run
from graphinsight_core.methods.table import steps_that_add
from graphinsight_core.models.protocol import Completion
from graphinsight_core.run_settings import ABLATION_METHODS
from graphinsight_core.store.database import open_store
from graphinsight_core.tasks.questions import best_constant
from tests.fakes import ScriptedModel
from tests.small_runs import SMALL, answer_run, finished_run


def interval(graphs, scores):
    table = pd.DataFrame({"graph": graphs, "question": range(len(graphs)), "score": scores})
    return next(means(table.assign(method="m"), ["method"], "score").itertuples())


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    store = open_store(tmp_path_factory.mktemp("home"))
    tasks = ("node_count", "degree", "edge_weight", "has_edge")
    changes = {
        "graphs": 9,
        "tasks": tasks,
        "methods": ABLATION_METHODS,
        "sweeps": ("gamma", "ends"),
    }
    return finished_run(store, **changes)


@pytest.fixture(scope="module")
def report(run):
    return report_of(run)


def test_the_interval_is_students_on_the_graphs_means():
    scores = np.random.default_rng(0).uniform(0.2, 0.8, (7, 5))
    found = interval(np.repeat(range(7), 5), scores.ravel())
    expected = stats.ttest_1samp(scores.mean(axis=1), 0).confidence_interval()
    assert (found.low, found.high, found.n) == pytest.approx((*expected, 35))


def test_on_one_graph_the_questions_are_the_units():
    scores = np.random.default_rng(1).uniform(0.2, 0.8, 12)
    found = interval([0] * 12, scores)
    expected = stats.ttest_1samp(scores, 0).confidence_interval()
    assert (found.low, found.high) == pytest.approx(tuple(expected))


def test_all_right_is_not_certainty():
    found = interval(np.repeat(range(4), 3), [1.0] * 12)
    assert (found.low, found.high) == pytest.approx(tuple(stats.binomtest(4, 4).proportion_ci()))


def test_intervals_cover_the_truth_though_graphs_differ_and_have_unequal_counts():
    rng = np.random.default_rng(2)
    counts = rng.integers(5, 30, (400, 15))
    cell = np.repeat(np.arange(counts.size), counts.ravel())
    scores = rng.random(len(cell)) < rng.beta(2, 2, counts.size)[cell]
    table = pd.DataFrame({"method": cell // 15, "graph": cell % 15, "score": scores * 1.0})
    found = means(table, ["method"], "score")
    assert 0.91 <= ((found["low"] <= 0.5) & (found["high"] >= 0.5)).mean() <= 0.98


@pytest.mark.parametrize(("count", "digits"), [(5, 9), (9, 1), (10, 0), (30, 9), (50, 9), (200, 1)])
def test_wilcoxon_agrees_with_scipy(count, digits):
    gaps = np.random.default_rng(count).normal(0.4, 1, count).round(digits)
    assert wilcoxon_p(gaps) == pytest.approx(stats.wilcoxon(gaps).pvalue)


def test_no_difference_is_no_finding():
    assert wilcoxon_p([0, 0, 1e-17]) == 1
    assert [verdict(0.5, 0.0625, 5), verdict(0.1, 0.3, 9)] == ["too few to tell", "could be noise"]


def test_a_runs_paired_difference_agrees_with_scipy(report):
    table = report.table[~report.table["swept"]]
    scores = table.pivot_table("score", "graph", "method", observed=True).round(12)
    exact = table.pivot_table("exact", "question", "method", observed=True)
    found = report.versus("raw", "Overall", "score").set_index("method").loc["graphinsight"]
    expected = stats.ttest_rel(scores["graphinsight"], scores["raw"]).confidence_interval()
    assert (found["low"], found["high"]) == pytest.approx(tuple(expected))
    gaps = (scores["graphinsight"] - scores["raw"]).round(9)
    assert found["p"] == pytest.approx(stats.wilcoxon(gaps).pvalue)
    assert found["fixed"] == (exact["graphinsight"] > exact["raw"]).sum() > 0
    assert found["broke"] == (exact["graphinsight"] < exact["raw"]).sum()


def test_the_constant_is_the_best_one_of_each_task(run, report):
    found = report.by_task("score").query(f"method == '{CONSTANT}'").set_index("task")["mean"]
    for task, rows in report.compared.query("method == 'raw'").groupby("task", observed=True):
        questions = [load_trial(run, trial).question for trial in rows.index]
        assert found[task] == pytest.approx(best_constant(questions).score)


def test_sweeps_stay_out_of_the_main_table_and_out_of_each_other(report):
    assert set(report.by_scope("score").query("scope == 'Overall'")["n"]) == {36}
    assert report.sweep("gamma", "Micro", "score")["point"].tolist() == [0, 20, 40, 60, 80, 100]
    ends = report.sweep("ends", "Micro", "score")
    assert (ends["point"].tolist(), set(ends["n"])) == ([5, 15, 30, 50], {27})


def test_the_ablation_pairs_methods_that_differ_in_one_part(report):
    assert steps_that_add(report.definitions, "agent") == [("graphinsight-agent", "graphinsight")]
    assert steps_that_add(report.definitions, "order") == [
        ("raw", "reorder_only"),
        ("retrieval_only", "graphinsight-agent"),
    ]


def test_a_failed_trial_takes_its_question_from_every_method_and_is_not_wrong(store):
    down = Completion("", "error", note="down")
    model = ScriptedModel(lambda p: down if p.facts and "Q: What is the degree" in p.text else "3")
    run = answer_run(create_run(store, "a", SMALL, model.info), model)
    counts = report_of(run).by_scope("score").query("scope == 'Overall'")["n"]
    assert run.failed
    assert set(counts) == {12 - run.failed}


def test_two_runs_are_paired_only_on_the_same_questions(store):
    runs = (finished_run(store, name, seed=seed) for name, seed in {"a": 0, "b": 0, "c": 1}.items())
    first, same, other = runs
    assert pair_runs(first, same).differences("score")[["mean", "n"]].values.tolist() == [
        [0, 12],
        [0, 12],
    ]
    with pytest.raises(InputError, match="no question in common"):
        pair_runs(first, other)


def test_each_published_overall_score_lies_between_its_macro_and_its_micro():
    table = published().pivot_table("mean", ["model", "method"], "scope").dropna()
    assert len(table) == 50
    parts = table[["Macro", "Micro"]]
    assert table["Overall"].between(parts.min(axis=1), parts.max(axis=1)).all()
