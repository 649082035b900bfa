import pytest
from scipy.stats import binomtest

from benchmarks.record import generated
from graphinsight_core.analysis.errors import (
    Filters,
    accuracy_by_position,
    narrowed,
    outcomes,
    worst_slices,
)
from graphinsight_core.evaluation.runs import create_run
from graphinsight_core.store.database import open_store
from graphinsight_core.store.remarks import remarks
from graphinsight_core.store.table import trial_table
from tests.fakes import ScriptedModel, blind_to_the_middle
from tests.mock_server import MockServer
from tests.pages.reading import after_jobs, ask, labelled, words


def test_a_run_with_no_answer_yet_explains_the_page(open_app):
    create_run(open_store(), "new", generated(graphs=1, sizes=(5, 5)), ScriptedModel.info)
    app = open_app("errors")
    assert "Lost to position" in words(app)
    assert labelled(app.button, "Resume")


def test_unreadable_replies_are_kept_apart_from_wrong_answers(run):
    table = trial_table(run)
    counts = outcomes(table).value_counts()
    assert counts["unreadable"] == 6
    assert counts["wrong"] == ((table.task == "edge_weight") & (table.exact == 0)).sum() > 10


def test_filters(run):
    table = trial_table(run)
    differing = narrowed(table, Filters(disagreeing=True))
    assert set(differing.groupby("question").exact.sum()) == {1}
    assert set(narrowed(table, Filters(retrieved=True)).method) == {"graphinsight"}
    middle = narrowed(table, Filters(["edge_weight"], ["raw"], ["middle"], (0, table.nodes.min())))
    assert 0 < len(middle) <= 12
    assert middle.position.between(0.04, 0.9).all()


def test_the_patterns_show_the_planted_blindness(run):
    table = trial_table(run)
    curve = accuracy_by_position(table[table.method == "raw"]).set_index("place")["mean"]
    assert curve[95] > 0.9 > 0.1 > curve[40]
    worst = worst_slices(table).iloc[0]
    assert (worst.method, worst.region) == ("raw", "middle")
    assert worst.least_rate == pytest.approx(binomtest(worst.wrong, worst.n).proportion_ci().low)


def test_a_case_is_opened_stepped_through_tagged_and_diagnosed(run, open_app):
    app = open_app("errors")
    assert "recorded on" in words(app)
    assert "case 2 of" in words(labelled(app.button, "Next").click().run())
    labelled(app.text_input, "Tag").set_value("odd").run()
    labelled(app.text_input, "Note").set_value("look again").run()
    ((case, remark),) = remarks(run).items()
    assert (remark.tag, remark.note) == ("odd", "look again")
    app.button(key="why_case").click().run()
    assert "Lost to position" in after_jobs(app)
    assert "Lost to position" in words(open_app("errors", run="planted", case=str(case)))
    assert "case 1 of 1 " in words(labelled(app.multiselect, "Tag").select("odd").run())


def test_a_selection_gets_a_tally_with_right_answers_as_a_control(run, open_app):
    app = open_app("errors", look="Verdicts")
    app.button(key="why_selection").click().run()
    after_jobs(app)
    flips = app.dataframe[0].value.set_index("Change")
    # Two of the ten that are drawn ask about the whole graph, so nothing can be taken away.
    assert flips.loc["Evidence alone"].tolist()[:2] == ["8 of 8", "0 of 4"]


@pytest.mark.parametrize("look", ["Cases", "Patterns", "Verdicts"])
def test_filters_that_leave_nothing_say_so(run, open_app, look):
    app = open_app("errors", look=look)
    labelled(app.multiselect, "Method").select("raw")
    assert "No " in words(labelled(app.selectbox, "Retrieved").select("Yes").run())


def test_another_model_is_not_asked_to_explain_a_run(run, open_app):
    with MockServer(models=("another",)) as other:
        app = open_app("errors")
        app.text_input(key="server").set_value(other.url).run()
        assert "came from mock-model" in words(app.button(key="why_case").click().run())
        assert not other.chats


def test_the_same_button_is_on_ask(open_app, mock):
    mock.reply = lambda messages: blind_to_the_middle(messages[0]["content"])
    app = open_app("ask")
    ask(app)
    assert [button.key for button in app.button if button.label == "Why wrong?"] == ["why_raw"]
    app.button(key="why_raw").click().run()
    assert "Lost to position" in after_jobs(app)


@pytest.mark.recordings
def test_it_opens_on_an_easy_case_with_the_commonest_verdict_of_those(open_app):
    text = words(open_app("errors"))
    assert "What is the weight of the edge between node 2 and node 4?" in text
    assert "Lost to position The answer comes right" in text
