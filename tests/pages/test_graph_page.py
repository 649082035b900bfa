import re

import pytest

from graphinsight_core.graphs.generators import Recipe
from graphinsight_core.graphs.parts import Part
from graphinsight_core.graphs.readers import MAX_BYTES
from graphinsight_core.ui.shared.sources import Source, from_link, to_link
from tests.pages.reading import labelled, paste, words


def counts(app):
    title = next(each.proto.body for each in app.get("html") if "<h1>" in each.proto.body)
    return [*re.search(r"</h1>.*?(\d+) nodes, (\d+) edges", title).groups()]


def test_it_opens_on_an_example_with_its_size_against_the_context(open_app):
    app = open_app("graph")
    assert counts(app) == ["54", "90"]
    assert "of the 8,192" in words(app)


def test_the_receipt_names_columns_and_assumptions_and_both_can_be_overridden(open_app):
    app = paste(open_app("graph"), "source,target,weight,km\na,b,1,10\nb,c,2,20\n")
    assert "weight from “weight”" in words(app)
    assert "read as undirected" in words(app)
    labelled(app.selectbox, "Weight").select_index(5)
    labelled(app.selectbox, "Direction").select_index(1)
    labelled(app.button, "Read again").click().run()
    assert "Direction Directed Weights They add up to 30" in words(app)


def test_a_bad_file_names_its_line_and_leaves_the_graph_in_place(open_app):
    app = paste(open_app("graph"), "source,target\na,b\nb,\n")
    assert "line 3" in words(app)
    assert counts(app) == ["54", "90"]


def test_one_question_follows_another_until_the_file_is_read(open_app):
    app = paste(open_app("graph"), "from,to,cost,count,rel,predicate\na,b,1,20,x,y\n")
    for label, place in (("Relation", 7), ("Weight", 5)):
        assert f"could hold the {label.lower()}" in words(app) and counts(app) == ["54", "90"]
        labelled(app.selectbox, label).select_index(place)
        labelled(app.button, "Read it so").click().run()
    assert "with relation y with weight 20" in words(app) and "Left out" in words(app)


def test_a_graph_with_no_edges_is_refused(open_app):
    app = paste(open_app("graph"), '{"nodes": [{"id": "a"}], "links": []}')
    assert "no edges" in words(app)
    assert counts(app) == ["54", "90"]


@pytest.mark.parametrize(
    "text", ["from,to\na,a", "source,target,weight\na,b,-0.5", "graph { a -- b; c }"]
)
def test_the_smallest_graphs_open_on_every_page(open_app, text):
    app = paste(open_app("graph"), text)
    assert "Pasted text" in words(app.switch_page("pages/sequence.py").run())
    tasks = app.switch_page("pages/ask.py").run().selectbox(key="task")
    for place in range(len(tasks.options)):
        assert "Pasted text" in words(app.selectbox(key="task").select_index(place).run())


def test_a_generated_graph_goes_into_the_link(open_app):
    app = open_app("graph")
    app.selectbox(key="recipe_family").set_value("tree")
    app.number_input(key="recipe_nodes").set_value(12)
    labelled(app.button, "Generate").click().run()
    assert counts(app) == ["12", "11"]
    assert counts(open_app("graph", **app.query_params)) == ["12", "11"]


@pytest.mark.parametrize(
    "source",
    [
        Source.of("les_miserables").narrowed(Part("ego", 1, "Javert")),
        Source.of(Recipe("grid", 20, seed=0, weighted=False, directed=True, parts=2)),
    ],
)
def test_a_link_restores_its_source(source):
    assert from_link(to_link(source)) == source


@pytest.mark.parametrize(
    "link",
    [
        {"graph": "nothing"},
        {"graph": "tree", "nodes": "many"},
        {"graph": "tree", "nodes": "99999999"},
        {"part": "core", "size": "9"},
    ],
)
def test_a_bad_link_says_so_and_shows_the_example(open_app, link):
    app = open_app("graph", **link)
    assert "could not be opened" in words(app)
    assert counts(app) == ["54", "90"]


@pytest.mark.parametrize("page", ["graph", "sequence", "ask"])
def test_a_big_graph_is_offered_a_part(open_app, page):
    app = open_app(page, graph="barabasi_albert", nodes="3000")
    assert "too big to draw" in words(app)
    views = {view.proto.component_name for view in app.get("bidi_component")}
    assert "graphinsight_network" not in views
    assert ("graphinsight_strip" in views) == (page != "graph")
    assert ("A prompt is never cut" in words(app)) == (page != "sequence")
    labelled(app.button, "Use this part").click().run()
    assert "too big" not in words(app)
    assert "never cut" not in words(app)
    assert " nodes)" in words(app) and app.query_params["part"] == "connected"


def test_the_suggested_part_fits_the_context_however_long_the_names(open_app, mock):
    mock.context = 2000
    rows = (f"{n:012},{m:012}" for n in range(60) for m in range(n) if n * m % 7 == 1)
    app = paste(open_app("graph"), "\n".join(["from,to", *rows]))
    assert "never cut" in words(app)
    labelled(app.button, "Use this part").click().run()
    assert "never cut" not in words(app)
    assert int(counts(app)[1]) > 20


def test_the_uploader_states_the_readers_limit(open_app):
    assert open_app("graph").file_uploader[0].proto.max_upload_size_mb * 10**6 == MAX_BYTES


def test_a_broken_file_takes_nothing_from_the_graph_that_is_there_on_any_page(open_app):
    app = paste(open_app("graph"), "source,target,weight,km\nmill,cafe,1,10\ncafe,inn,2,20\n")
    link = dict(app.query_params)
    assert "line 3" in words(paste(app, "source,target\na,b\nb,\n"))
    assert app.query_params == link
    for page in ("sequence", "ask", "graph"):
        assert "3 nodes, 2 edges" in words(app.switch_page(f"pages/{page}.py").run())
    assert not app.error
    labelled(app.selectbox, "Weight").select_index(5)
    assert "They add up to 30" in words(labelled(app.button, "Read again").click().run())
