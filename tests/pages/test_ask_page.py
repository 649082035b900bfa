import pytest

from graphinsight_core.methods.table import METHODS
from graphinsight_core.tasks.table import GRAPHSQA, TASKS
from tests.mock_server import MockServer
from tests.pages.reading import ask, labelled, words


def test_both_answers_stand_beside_the_truth_and_the_best_constant(open_app):
    text = ask(open_app("ask", graph="karate"))
    assert text.count("Answer 4 Truth 4") == text.count("Score 1.00; an exact match") == 2
    assert "always answering 3 is right on" in text
    assert "They state the answer" in text
    assert "mock-model (vLLM), live" in text


def test_only_the_answers_that_a_change_could_affect_go_stale(open_app, mock):
    app = open_app("ask")
    ask(app)
    requests = len(mock.requests)
    assert words(app.slider(key="gamma").set_value(10.0).run()).count("**Stale**: γ changed") == 1
    assert len(mock.requests) == requests
    assert "Stale" not in words(app.slider(key="gamma").set_value(80.0).run())
    assert words(app.selectbox(key="task").set_value("degree").run()).count("Stale") == 2


@pytest.mark.parametrize(
    "link", [{}, {"graph": "tree", "directed": "1", "self_loops": "2"}, {"graph": "archipelago"}]
)
def test_every_task_comes_with_a_question_ready(open_app, link):
    app = open_app("ask", **link)
    for task in TASKS if link.get("graph") == "archipelago" else GRAPHSQA:
        if task in ("max_weight", "edge_weight") and "Edge weight is not offered" in words(app):
            continue
        assert "Truth" in words(app.selectbox(key="task").set_value(task).run()), task


def test_every_method_can_be_compared_at_once(open_app):
    app = open_app("ask", graph="karate")
    app.multiselect(key="methods").set_value(list(METHODS)).run()
    shown = ask(app)
    assert shown.count("✓ Right") == sum(not method.uses_heads for method in METHODS.values())
    assert "a server gives no attention" in shown


def test_the_agents_steps_are_shown(open_app, mock):
    mock.reply = lambda messages: "1, 2]"
    app = open_app("ask")
    app.selectbox(key="task").set_value("edge_common_neighbors").run()
    assert ask(app).count("Who are the neighbors of node") == 2
    app.selectbox(key="agent").set_value("on").run()
    assert ask(app).count("Read as [1, 2]") == 4


def test_a_task_that_does_not_apply_says_why(open_app):
    app = open_app("ask", graph="tree", weighted="0")
    assert "Edge weight is not offered: the graph has no weights." in words(app)
    assert (
        len(app.selectbox(key="task").options) == len(GRAPHSQA) - 2 + 2
    )  # less weights; plus paths and hubs


def test_a_typed_question_is_scored_only_if_it_matches_a_task(open_app):
    app = open_app("ask", graph="karate")
    app.toggle(key="typing").set_value(True).run()
    app.text_input(key="typed").set_value("degree of 5?").run()
    assert ask(app).count("✓ Right") == 2
    app.text_input(key="typed").set_value("Why did the club split?").run()
    text = ask(app)
    assert text.count("Unscored") == 2
    assert "Score" not in text


def test_a_failed_model_is_not_a_wrong_answer(open_app, mock):
    mock.fail_always(401)
    text = ask(open_app("ask"))
    assert text.count("Model failed") == 2
    assert "API key" in text
    assert "Score" not in text


def test_the_connection_test_lists_the_servers_models(open_app):
    with MockServer(models=("small", "large")) as other:
        app = open_app("ask")
        app.text_input(key="server").set_value(other.url).run()
        labelled(app.button, "Test connection").click().run()
        labelled(app.selectbox, "Server's model").set_value("large").run()
        assert "Connected" in words(app)
        ask(app)
        assert {chat["model"] for chat in other.chats} == {"large"}


def test_a_configured_key_goes_only_to_the_configured_server(open_app, mock, monkeypatch):
    monkeypatch.setenv("GRAPHINSIGHT_API_KEY", "sk-very-secret")
    app = open_app("ask")
    assert "sk-very-secret" not in ask(app) + str(app.query_params)
    assert app.text_input(key="api_key").value == ""
    assert mock.requests[-1].headers["authorization"] == "Bearer sk-very-secret"
    with MockServer() as other:
        ask(app.text_input(key="server").set_value(other.url).run())
        assert other.chats
        assert "sk-very-secret" not in str(other.requests)


def test_a_link_cannot_set_the_server_or_the_model(open_app, mock):
    with MockServer() as other:
        ask(open_app("ask", server=other.url, model="x", engine="Embedded", embedded_model="x"))
        assert other.requests == []
    assert {chat["model"] for chat in mock.chats} == {"mock-model"}


def test_one_setting_locks_the_server_and_the_model(open_app, mock, monkeypatch):
    monkeypatch.setenv("GRAPHINSIGHT_LOCKED", "1")
    app = open_app("ask")
    assert not app.sidebar.text_input
    assert not app.sidebar.radio
    assert mock.url not in ask(app)
    assert len(mock.chats) == 2


def test_a_question_that_is_no_task_takes_a_truth_or_gives_way_to_the_nearest(open_app):
    app = open_app("ask")
    app.toggle(key="typing").set_value(True).run()
    app.text_input(key="typed").set_value("What is the weighted degree of node 5?").run()
    next(box for box in app.text_input if "truth" in box.label).set_value("4").run()
    assert ask(app).count("✓ Right") == 2
    app.button(key="nearest").click().run()
    assert (app.selectbox(key="task").value, app.multiselect(key="asked_nodes").value) == (
        "degree",
        ["5"],
    )


def test_the_agent_switch_makes_stale_the_answers_that_it_changes(open_app):
    app = open_app("ask", task="edge_common_neighbors")
    ask(app)
    for switch, stale in (("on", 1), ("off", 1), ("own", 0)):
        text = words(app.selectbox(key="agent").set_value(switch).run())
        assert (text.count("the agent switch changed"), "Not asked" in text) == (stale, False)
    assert "Not asked yet" in words(app.multiselect(key="methods").select("bfs").run())


def test_the_connection_test_tries_the_chosen_model_and_chooses_none(open_app):
    with MockServer(models=("small", "large")) as other:
        app = open_app("ask")
        app.text_input(key="server").set_value(other.url).run()
        labelled(app.button, "Test connection").click().run()
        assert labelled(app.selectbox, "Server's model").value is None
        labelled(app.selectbox, "Server's model").set_value("large").run()
        other.models = ("new", "small", "large")
        assert "Connected to large" in words(labelled(app.button, "Test connection").click().run())
        assert labelled(app.selectbox, "Server's model").value == "large"


def test_a_restart_remembers_the_server_and_the_model_and_no_secret(
    open_app, monkeypatch, tmp_path
):
    monkeypatch.delenv("GRAPHINSIGHT_SERVER")
    with MockServer(models=("small", "large")) as other:
        app = open_app("sequence")
        app.radio(key="engine").set_value("Server").run()
        app.text_input(key="server").set_value(other.url.replace("//", "//me:pa55word@")).run()
        labelled(app.button, "Test connection").click().run()
        labelled(app.selectbox, "Server's model").set_value("large").run()
        app.text_input(key="server").set_value(other.url).run()
        app.text_input(key="api_key").set_value("sk-very-secret").run()
        again = open_app("ask")
        assert "large (vLLM), live" in ask(again)
        assert again.text_input(key="api_key").value == ""
    stored = b"".join(file.read_bytes() for file in tmp_path.iterdir() if file.is_file())
    assert b"sk-very" not in stored and b"pa55word" not in stored
    monkeypatch.setenv("GRAPHINSIGHT_MODEL", "some/model")
    assert "model, on this computer" in words(open_app("sequence"))
