import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from graphinsight_core import InputError
from graphinsight_core.datasets.facts import find_facts
from graphinsight_core.encodings.patterns import Pattern
from graphinsight_core.models.protocol import Message
from tests.datasets import pipelines
from tests.datasets.pipelines import PIPELINES, QUESTION


def found_in(pipeline, pattern=""):
    return find_facts([Message(*each) for each in pipeline()[0]], pattern)


def strings_of(prompt):
    return [prompt.fact(edge) for edge in range(len(prompt.slots))]


def ends_in(text, pattern=""):
    return [edge[:2] for edge in find_facts([Message("user", text)], pattern).graph.edges]


@pytest.mark.parametrize("pipeline", PIPELINES)
def test_each_pipelines_facts_are_found_with_no_pattern(pipeline):
    messages, facts, ends = pipeline()
    found = found_in(pipeline)
    assert strings_of(found.prompt) == facts
    assert [edge[:2] for edge in found.graph.edges] == ends
    assert list(found.prompt.in_order(range(len(facts)))) == messages
    assert found_in(pipeline, found.pattern) == found


@given(st.sampled_from(PIPELINES), st.randoms())
def test_any_order_of_a_found_prompt_has_the_same_facts_and_the_same_other_text(pipeline, rng):
    messages, facts, _ = pipeline()
    order = rng.sample(range(len(facts)), len(facts))
    moved = found_in(pipeline).prompt.in_order(order)
    any_fact = re.compile("|".join(map(re.escape, facts)))

    def cut(chat):
        return [(role, any_fact.sub("\0", content)) for role, content in chat]

    assert cut(moved) == cut(messages)
    again = find_facts(moved).prompt
    assert strings_of(again) == [facts[number] for number in order]


@given(
    st.lists(st.text("ab (),->;|\n\"'.1", max_size=30), min_size=1, max_size=3),
    st.sampled_from(["", "{source} -> {target}", "({source},{target})", "{source}|{x}|{target}"]),
    st.randoms(),
)
def test_whatever_is_found_in_any_text_moves_without_loss(texts, pattern, rng):
    messages = tuple(Message("user", text) for text in texts)
    prompt = find_facts(messages, pattern).prompt
    count = len(prompt.slots)
    assert prompt.in_order(range(count)) == messages
    moved = prompt.in_order(rng.sample(range(count), count))
    assert sorted("".join(each.content for each in moved)) == sorted("".join(texts))


def test_the_opening_words_give_the_direction_and_the_nodes_without_edges():
    undirected, directed = found_in(pipelines.graphqa).graph, found_in(pipelines.nlgraph).graph
    assert (undirected.directed, undirected.isolated) == (False, ("0", "4"))
    assert directed.directed


@pytest.mark.parametrize(
    "pipeline", [pipelines.graphrag, pipelines.subgraphrag, pipelines.g_retriever]
)
def test_the_question_is_found_in_a_prompt(pipeline):
    assert found_in(pipeline).prompt.question().removeprefix("Question: ") == QUESTION


@pytest.mark.parametrize(
    ("pattern", "text"),
    [
        ("{source} knows {target};", "Facts: Ann knows Bob; Bob knows J. Cy;\nWho is known?"),
        ("[{source}] --{relation}--> [{target}]", "So [Ann] --a--> [Bob], [Bob] --b--> [J. Cy]"),
        ("{target} <= {source}", "- Bob <= Ann\n- J. Cy <= Bob"),
        ("{source}\t{relation}\t{target}", "head\trel\ttail\nAnn\ta\tBob\nBob\tb\tJ. Cy\n"),
        ("{source} -> {target}", "['Ann -> Bob', 'Bob -> J. Cy']"),
        ("{source} .*+ {target}", "Ann .*+ Bob\nBob .*+ J. Cy\nAnn x Cy"),
    ],
)
def test_a_users_pattern_is_plain_text_with_slots(pattern, text):
    assert ends_in(text, pattern) == [("Ann", "Bob"), ("Bob", "J. Cy")]


def test_a_full_stop_that_belongs_to_a_name_moves_with_it():
    assert ends_in("Ann -> owns -> Acme Inc.\nBob -> owns -> Elm")[0] == ("Ann", "Acme Inc.")
    assert ends_in("Ann -> owns -> Acme.\nBob -> owns -> Elm.")[0] == ("Ann", "Acme")


@pytest.mark.parametrize("pattern", ["{source} knows {target}.", "{source} knows {target}"])
@pytest.mark.parametrize("between", ["\n", "\r\n", " "])
@pytest.mark.parametrize(
    "name", ["J. Cy", "St.\xa0Elva", "J. R. R. Tolkien", "Mrs. É. Roux", "Node.js", "2.5", "Plan B"]
)
def test_the_full_stop_that_ends_a_fact_cuts_no_name(pattern, between, name):
    ends = [("Ann", name), (name, "Bob"), ("Bob", "Di"), (name, "Di"), ("Di", name)]
    text = between.join(f"{source} knows {target}." for source, target in ends)
    assert ends_in(f"{text}\nWho knows Bob?", pattern) == ends


@pytest.mark.parametrize(
    ("line", "names"),
    [
        ("Ann KNOWS Prof. Plum.", ["Prof. Plum"]),
        ("Ann KNOWS Acme Inc..", ["Acme Inc."]),
        ("Ann KNOWS Bob. They met at sea.", ["Bob"]),
        ("A KNOWS B. B KNOWS C. Answer Yes or No.", ["B", "C"]),
        ("A KNOWS B. B KNOWS C.", ["B", "C"]),
    ],
)
def test_a_fact_that_ends_in_a_full_stop_takes_in_no_other_sentence(line, names):
    assert [target for _, target in ends_in(line, "{source} KNOWS {target}.")] == names


def test_prose_has_no_facts():
    assert ends_in("Answer briefly (one word, no more) from memory. Who wrote Emma?") == []


@pytest.mark.parametrize(
    ("pattern", "cause"),
    [
        (r"(\w+) -> (\w+)", "needs the slots"),
        ("{source} {source} {target}", "once each"),
        ("{source}{target}", "some text between"),
    ],
)
def test_a_bad_pattern_says_why(pattern, cause):
    with pytest.raises(InputError, match=cause):
        Pattern(pattern)


@pytest.mark.parametrize("piece", ["a -> ", "(a,", '{"entity1": "a", ', "a|", '"', "a, "])
def test_a_long_line_of_near_facts_is_searched_in_step_with_its_length(piece):
    """If that were quadratic, it would take hours."""
    header = "id|source|target|description|weight\n"
    assert len(ends_in(header + piece * 100_000)) <= 1


def test_facts_are_found_whatever_spaces_stand_around_their_marks():
    text = "Ann\xa0 ->\xa0knows\t-> Bob Lee\nBob Lee -> owns  -> Cy"
    assert ends_in(text) == [("Ann", "Bob Lee"), ("Bob Lee", "Cy")]
