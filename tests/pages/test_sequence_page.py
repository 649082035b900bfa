from graphinsight_core.store.database import open_store
from graphinsight_core.store.table import trial_table
from tests.pages.reading import labelled, words
from tests.small_runs import finished_run


def test_it_shows_the_spill_the_base_and_the_prediction(open_app):
    text = words(app := open_app("sequence", graph="karate"))
    assert "4 sentences; 1 block, 13 spill over" in text
    assert "12 of 15 blocks; 95% of the middle" in text
    assert "0.126 raw, 0.101 reordered" in app.markdown[0].help


def test_on_the_opening_graph_every_slider_changes_the_prediction(open_app):
    app = open_app("sequence")
    seen = {app.markdown[0].value}
    for name, value in (("alpha", 15.0), ("beta", 25.0), ("gamma", 50.0)):
        assert "unchanged" not in words(app.slider(key=name).set_value(value).run())
        seen.add(app.markdown[0].value)
    assert len(seen) == 4


def test_a_move_that_changes_nothing_says_why(open_app):
    app = open_app("sequence", graph="karate")
    assert "another block above 21.8%" in words(app.slider(key="alpha").set_value(10.0).run())
    assert "both round up to 12" in words(app.slider(key="gamma").set_value(79.0).run())
    assert "unchanged" not in words(app.slider(key="beta").set_value(40.0).run())


def test_reset_brings_back_the_papers_values_and_no_slider_calls_the_model(open_app, mock):
    app = open_app("sequence", alpha="20", gamma="10")
    assert [slider.value for slider in app.slider] == [20, 10.5, 10]
    labelled(app.button, "Reset").click().run()
    assert [slider.value for slider in app.slider] == [4.5, 10.5, 80]
    assert mock.requests == []


def test_a_sweeps_real_accuracy_stands_beside_the_sliders(open_app):
    run = finished_run(open_store(), sweeps=("gamma",), tasks=("degree",), questions=4)
    exact = trial_table(run).query("method == 'graphinsight' and gamma == 20").exact.mean()
    assert f"{exact:.0%} at γ 20%. Right answers to" in words(open_app("sequence", gamma="25"))
