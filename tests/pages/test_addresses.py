"""A link gives the view that it names, or says why it cannot; and no state outlives its subject."""

import os
import random

import pytest

from graphinsight_core.analysis.errors import outcomes
from graphinsight_core.graphs.examples import example_graph
from graphinsight_core.store.database import open_store
from graphinsight_core.store.remarks import set_remark
from graphinsight_core.store.runs import delete_run
from graphinsight_core.store.table import trial_table
from tests.pages.reading import ask, labelled, paste, unescaped, words
from tests.small_runs import finished_run


@pytest.fixture
def run(open_app):
    return finished_run(open_store(), sweeps=("gamma",))


def warned(app):
    return " ".join(unescaped(each.value) for each in app.main.warning)


def test_a_link_opens_its_case_whatever_its_outcome_and_the_filters(open_app, run):
    table = trial_table(run)
    right = table[(table.exact == 1) & (table.task == "degree")]
    for case in map(str, (right[~right.swept].index[-1], right[right.swept].index[-1])):
        app = open_app("errors", run="small", case=case)
        assert (app.query_params["case"], warned(app)) == (case, "")
        assert "✓ Right" in words(app)
    app = open_app("errors", run="small", case=case, only_task="has_edge", outcome="wrong")
    assert app.query_params["case"] == case
    assert "were cleared" in warned(app)


def test_an_unknown_run_or_case_is_said_and_its_case_is_not_taken_for_another(open_app, run):
    assert "has no case 99999" in warned(open_app("errors", run="small", case="99999"))
    first = open_app("errors").query_params["case"]
    app = open_app("errors", run="gone", case=str(run.total - 1))
    assert "“gone” is not stored here" in warned(app)
    assert app.query_params["case"] == first


def test_a_link_to_a_case_says_nothing_of_an_upload(open_app, run):
    app = paste(open_app("graph"), "from,to\na,b").switch_page("pages/errors.py").run()
    assert "graph" not in app.query_params
    assert warned(open_app("errors", graph="file", **app.query_params)) == ""
    assert "Pasted text" in words(app.switch_page("pages/sequence.py").run())


@pytest.mark.parametrize("measure", ["degree", "Degree"])
def test_a_links_measure_and_wide_tail_are_taken(open_app, measure):
    app = open_app("sequence", measure=measure, beta="80")
    assert (app.selectbox(key="measure").value, app.slider(key="beta").value) == ("degree", 80)
    assert warned(app) == ""


@pytest.mark.parametrize(
    ("page", "link", "said"),
    [
        ("sequence", {"beta": "800"}, "beta=800"),
        ("sequence", {"alpha": "nan"}, "alpha=nan"),
        ("sequence", {"alpha": "40", "beta": "80"}, "β is 60%, not 80%"),
        ("sequence", {"alpha": "33.3333333333", "beta": "80"}, "not 80%"),
        ("sequence", {"measure": "fame"}, "measure=fame"),
        ("sequence", {"pick": "node-54"}, "pick=node-54"),
        ("ask", {"task": "max_weight", "graph": "tree", "weighted": "0"}, "task=max_weight"),
        ("ask", {"about": "Ann"}, "no node “Ann”"),
        ("ask", {"task": "degree", "about": ["1", "2"]}, "of 2 nodes"),
        ("ask", {"answers": "0123"}, "have gone"),
        ("lesson", {"step": "99"}, "step=99"),
        ("benchmark", {"view": "Nothing"}, "view=Nothing"),
        ("errors", {"sizes": "9-1"}, "sizes=9-1"),
    ],
)
def test_what_cannot_be_restored_is_said_once(open_app, page, link, said):
    if page in ("benchmark", "errors"):
        finished_run(open_store())
    app = open_app(page, **link)
    assert said in warned(app)
    assert said not in warned(app.run())


def test_the_selection_the_question_and_live_answers_are_in_the_address(open_app, monkeypatch):
    monkeypatch.setenv("GRAPHINSIGHT_MODEL", "mock-model")
    assert "Node 2 has 10 edges" in words(open_app("sequence", graph="karate", pick="node-2"))
    app = open_app("ask")
    app.selectbox(key="task").set_value("k_order_neighbors").run()
    app.number_input(key="k").set_value(3).run()
    labelled(app.multiselect, "Nodes").set_value(["16"]).run()
    assert ask(app) == words(open_app("ask", **app.query_params))


def test_a_link_holds_neither_a_files_names_nor_the_answers_about_it(open_app):
    app = paste(open_app("graph"), "from,to\nsecret,b\nb,c").switch_page("pages/ask.py").run()
    app.multiselect(key="asked_nodes").set_value(["secret", "c"]).run()
    assert "node secret" in ask(app)
    app.toggle(key="typing").set_value(True).run()
    app.text_input(key="typed").set_value("Is secret a leaf?").run()
    assert set(app.query_params) == {"graph", "upload", "typing"}
    app.switch_page("pages/graph.py").run().button(key="example_paper").click().run()
    assert "secret" not in words(app.switch_page("pages/ask.py").run())


def test_nothing_about_one_graph_is_left_on_the_next(open_app):
    app = open_app("ask", typing="1", question="Is 33 a leaf?")
    app.query_params = {"graph": "karate", "pick": "node-2"}
    paste(app.switch_page("pages/graph.py").run(), "source,target\na,b\nb,\n")
    labelled(app.selectbox, "Part").set_value("core").run()
    assert app.error
    app.button(key="example_paper").click().run()
    assert not app.error
    assert labelled(app.selectbox, "Part").value == "connected"
    app.button(key="example_karate").click().run()
    assert app.query_params == {"graph": "karate"}
    assert not app.switch_page("pages/ask.py").run().toggle(key="typing").value


@pytest.mark.recordings
def test_a_numbered_link_opens_the_lessons_matching_step(open_app):
    assert "Remedy 4: retrieve" in words(open_app("lesson", step="5"))


def test_notes_can_be_searched(open_app, run):
    set_remark(run, 1, note="Reads the Wrong line")
    app = open_app("errors", run="small", look="Patterns")
    assert "notes that say “wrong READS”" in words(
        app.text_input(key="noted").set_value("wrong READS").run()
    )
    app.query_params = {"run": "small", "outcome": outcomes(trial_table(run)).loc[1]}
    assert "case 1 of 1" in words(app.run())


def test_a_filter_that_is_out_of_sight_is_named_and_stays_with_its_run(open_app, run):
    finished_run(open_store(), "other", example_graph("paper"))
    set_remark(run, 0, tag="odd")
    app = open_app("errors", run="small", tag="odd", disagree="1")
    assert "Filtered below: methods disagree; tagged odd." in words(app)
    assert "Filtered" not in words(app.selectbox(key="run_picker").set_value("other").run())


@pytest.mark.parametrize("page", ["benchmark", "errors"])
def test_a_run_deleted_elsewhere_is_said_to_be(open_app, run, page):
    finished_run(open_store(), "other")
    app = open_app(page, run="small")
    delete_run(run)
    assert "“small” is not stored here, or has been deleted" in words(app.run())


def test_the_overviews_finding_follows_the_measure(open_app, run):
    def finding(**link):
        return words(open_app("benchmark", **link)).partition("The best fixed")[0]

    table = trial_table(run).query("method == 'graphinsight' and not swept")
    assert f"{table.score.mean():.2f}" != f"{table.exact.mean():.2f}"
    assert f"{table.score.mean():.2f} under GraphInsight" in finding()
    assert f"{table.exact.mean():.2f} under GraphInsight" in finding(value="exact")


def controls(app):
    kinds = ("selectbox", "multiselect", "slider", "toggle", "number_input", "button_group")
    drafts = ("recipe_", "part_kind", "connected_size", "server", "embedded", "step_", "edit")
    found = (each for kind in kinds for each in app.get(kind))
    return [each for each in found if each.key and not each.key.startswith(drafts)]


def change(app, widget, rng):
    if widget.type == "selectbox":
        widget.select_index(rng.randrange(len(widget.options)))
    elif widget.type == "multiselect" and widget.value:
        widget.unselect(rng.choice(widget.value))
    elif widget.type == "toggle":
        widget.set_value(not widget.value)
    elif widget.type == "slider" and isinstance(widget.value, float):
        widget.set_value(widget.step * rng.randrange(int(widget.max / widget.step)))
    elif widget.type == "number_input":
        widget.set_value(rng.randint(1, 3))
    else:
        steps = [b for b in app.button if b.label in ("Next", "Random") and not b.disabled]
        for step in steps[:1]:
            step.click()


@pytest.mark.parametrize("seed", os.environ.get("GRAPHINSIGHT_TEST_SEEDS", "1").split())
def test_after_any_change_the_address_gives_the_same_view(open_app, run, monkeypatch, seed):
    """Far more steps than tests/browser/test_address.py has time for, though with no drawing."""
    monkeypatch.setenv("GRAPHINSIGHT_MODEL", "mock-model")
    finished_run(open_store(), "other", example_graph("paper"))
    rng, app = random.Random(seed), open_app("ask")
    for page in ("ask", "errors", "graph", "benchmark", "ask", "errors"):
        app.query_params = {}  # as the menu leaves it
        app.switch_page(f"pages/{page}.py").run()
        if page == "graph":
            app.button(key="example_paper").click().run()
        for _ in range(5 if controls(app) else 0):
            change(app, rng.choice(controls(app)), rng)
            fresh = open_app(page, **app.run().query_params)
            assert words(fresh) == words(app)
            assert [each.value for each in controls(fresh)] == [
                each.value for each in controls(app)
            ]
