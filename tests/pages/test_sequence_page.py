from tests.pages.reading import labelled, words


def prediction(app):
    return next(each.proto.body for each in app.get("html") if "<h1>" in each.proto.body)


def test_it_shows_the_spill_the_base_and_the_prediction(open_app):
    text = words(open_app("sequence", graph="karate"))
    assert "The first 4 sentences: 1 subgraph, with 13 sentences spilling over." in text
    assert "12 of 15 subgraphs that touch the middle. They hold 95%" in text
    assert "0.126 raw, 0.101 reordered" in text


def test_on_the_opening_graph_every_slider_changes_the_prediction(open_app):
    app = open_app("sequence")
    seen = {prediction(app).partition("</h1>")[0]}
    for name, value in (("alpha", 15.0), ("beta", 25.0), ("gamma", 50.0)):
        assert "unchanged" not in words(app.slider(key=name).set_value(value).run())
        seen.add(prediction(app).partition("</h1>")[0])
    assert len(seen) == 4


def test_a_move_that_changes_nothing_says_why(open_app):
    app = open_app("sequence", graph="karate")
    assert "another subgraph above 21.8%" in words(app.slider(key="alpha").set_value(10.0).run())
    assert "both round up to 12" in words(app.slider(key="gamma").set_value(79.0).run())
    assert "unchanged" not in words(app.slider(key="beta").set_value(40.0).run())


def test_reset_brings_back_the_papers_values_and_no_slider_calls_the_model(open_app, mock):
    app = open_app("sequence", alpha="20", gamma="10")
    assert [slider.value for slider in app.slider] == [20, 10.5, 10]
    labelled(app.button, "Reset").click().run()
    assert [slider.value for slider in app.slider] == [4.5, 10.5, 80]
    assert mock.requests == []
