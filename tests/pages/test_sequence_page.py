from tests.pages.reading import labelled, words


def test_it_shows_the_spill_the_base_and_both_divergences(open_app):
    text = words(open_app("sequence"))
    assert "4 sentences; 1 block, 13 spill over" in text
    assert "12 of 15 weak blocks; 95% of weak edges" in text
    assert "**0.126** raw → **0.101** new" in text


def test_a_move_that_changes_nothing_says_why(open_app):
    app = open_app("sequence")
    assert "another block above 21.8%" in words(app.slider(key="alpha").set_value(10.0).run())
    assert "both round up to 12" in words(app.slider(key="gamma").set_value(79.0).run())
    assert "unchanged" not in words(app.slider(key="beta").set_value(40.0).run())


def test_reset_brings_back_the_papers_values_and_no_slider_calls_the_model(open_app, mock):
    app = open_app("sequence", alpha="20", gamma="10")
    assert [slider.value for slider in app.slider] == [20, 10.5, 10]
    labelled(app.button, "Reset").click().run()
    assert [slider.value for slider in app.slider] == [4.5, 10.5, 80]
    assert mock.requests == []
