"""Matching a typed question to a task.

A match has to account for every word and symbol. A question scored against the wrong task's truth
misleads more than one left unscored.
"""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache

from graphinsight_core.errors import InputError
from graphinsight_core.graphs.graph import Graph
from graphinsight_core.tasks.names import Mention, Names
from graphinsight_core.tasks.query import Query, Vocabulary, conventions, vocabulary_of, word
from graphinsight_core.tasks.questions import Question, make_question
from graphinsight_core.tasks.table import TASKS
from graphinsight_core.tasks.task import Task

_NUMBER_WORDS = {
    word: str(number)
    for words in ("one two three four five", "first second third fourth fifth", "1st 2nd 3rd 4th")
    for number, word in enumerate(words.split(), 1)
}
# Only the tasks' own instructions add nothing to a question. The user's might.
_INSTRUCTIONS = re.compile(
    "|".join(
        re.escape(each)
        for task in TASKS.values()
        for each in re.findall("List the .*", task.wording)
    )
    + r"|Note that the \d+-order (out-)?neighbors do not include those of a lower order\."
)
_SOME_K, _SOME_RELATION = "987", "somehow"
_DIRECTION_WORDS = {"out", "from", "weakly"}
_SAME_MEANING = (
    (r"neighbour", "neighbor"),
    (r"\b(whats|what's)\b", "what is"),
    (r"['’]s\b|(?<=\w)-(?=\w)|[?.,:;'\"“”()\[\]]", " "),
    (r"\bvertices\b", "nodes"),
    (r"\b(node|nodes|vertex)\s+(?=@)", ""),
    (r"\b((in|of) (this|the) (graph|network)|please|the|an?|any|there)\b", ""),
    (r"\b(largest|greatest|biggest|heaviest|maximum|max)\b", "highest"),
    (r"\badjacent\b", "directly connected"),
    (r"\b(linked|joined)\b", "connected"),
    (r"^\s*(can|could) you\b", ""),
    (r"^\s*(q\s)?\s*((what|who|which) (is|are)|find|list|name|give me|tell me)?\b", ""),
    (r"^\s*all\b", ""),
)


def typed_question(graph: Graph, text: str) -> Question:
    """A question in the user's words: scored if it matches a task, otherwise without a truth.

    >>> from graphinsight_core.graphs.examples import example_graph
    >>> typed_question(example_graph("paper"), "what's the degree of 12").truth
    6
    """
    if not (text := text.strip()):
        raise InputError("The question is empty.")
    vocabulary = vocabulary_of(graph)
    mentions = vocabulary.names.mentions(text)
    matched = _matched(graph, text, mentions)
    # The "a" of "Do a c d form a clique?" may be a node. If a task fits that too, it is in doubt.
    doubtful = (each for each in vocabulary.names.matches(text) if each not in mentions)
    others = (
        _matched(graph, text, sorted([*mentions, each], key=lambda mention: mention.start))
        for each in doubtful
        if not each.name.isdecimal()
    )
    if matched and all(other in (None, matched) for other in others):
        return matched
    return Question(Query(vocabulary, text, tuple(dict.fromkeys(each.name for each in mentions))))


def _matched(graph: Graph, text: str, mentions: Sequence[Mention]) -> Question | None:
    vocabulary = vocabulary_of(graph)
    plain, nodes = _plain(text, vocabulary, mentions)
    related, relations = _without_relations(text, vocabulary)
    for task in TASKS.values() if graph.nodes else ():
        if match := _match(related if task.relations else plain, task, vocabulary, len(nodes)):
            k, named = match.groupdict().get("k"), relations if task.relations else ()
            try:
                question = make_question(graph, task.key, nodes, int(k) if k else None, named)
            except InputError:
                break  # such as the weight of an edge that is not there: it has no true answer
            return replace(question, query=_as_typed(question.query, text))
    return None


def nearest_question(graph: Graph, text: str) -> Question | None:
    """The task on a text's nodes whose words are most like its own. It is for offering only."""
    vocabulary = vocabulary_of(graph)
    plain, nodes = _plain(text, vocabulary)
    relations = _without_relations(text, vocabulary)[1]
    k = next((int(word) for word in plain.split() if word.isdecimal() and len(word) < 3), None)

    def likeness(task: Task) -> float:
        ours = {
            *_own_words(vocabulary.directed, task, len(nodes)).split(),
            *task.label.lower().split(),
        }
        theirs = {*plain.split()}
        return len(ours & theirs - {"@"}) / len(ours | theirs)

    for task in sorted(filter(likeness, TASKS.values()), key=likeness, reverse=True):
        with suppress(InputError):
            return make_question(graph, task.key, nodes, k, relations[: task.relations])
    return None


def _match(plain: str, task: Task, vocabulary: Vocabulary, nodes: int) -> re.Match[str] | None:
    own = _own_words(vocabulary.directed, task, nodes)
    if match := re.fullmatch(re.escape(own).replace(_SOME_K, r"(?P<k>\d+)"), plain):
        return match
    words = {*plain.split()}
    # On a directed graph "between", "degree" and "neighbours" can each be read two ways.
    is_directed_alike = words & _DIRECTION_WORDS == {*own.split()} & _DIRECTION_WORDS
    needs_own_wording = task.directed_wording and task.subject != "graph"
    if vocabulary.directed and (needs_own_wording or not is_directed_alike):
        return None
    if vocabulary.self_loops and task.key == "degree" and "degree" not in words:
        return None  # a loop is one edge, but two of a degree
    return re.fullmatch(task.paraphrases, re.sub(r"\bout (?=degree|neighbor)", "", plain))


def _as_typed(query: Query, text: str) -> Query:
    """Keep the user's words, and add what the task's own wording makes clear."""
    assert query.task
    if query.vocabulary.directed and not query.text.startswith(text):
        return replace(query, text=f"{text} In other words: {query.text}")
    missing = [note for note in conventions(query.vocabulary, query.task) if note not in text]
    return replace(query, text=" ".join([text, *missing]))


def _plain(
    text: str, vocabulary: Vocabulary, mentions: Sequence[Mention] | None = None
) -> tuple[str, list[str]]:
    """The question's telling words and symbols with @ for each node, and those nodes."""
    notes = {note for task in TASKS.values() for note in conventions(vocabulary, task)}
    for added in (*notes, *(found[0] for found in _INSTRUCTIONS.finditer(text))):
        text = text.replace(added, " " * len(added))  # so that each mention keeps its place
    mentions = vocabulary.names.mentions(text) if mentions is None else mentions
    mentions = [each for each in mentions if text[each.start : each.end].strip()]
    for mention in reversed(mentions):
        text = f"{text[: mention.start]} @ {text[mention.end :]}"
    text = text.lower().rstrip("! ")
    for pattern, replacement in _SAME_MEANING:
        text = re.sub(pattern, replacement, text)
    plain = " ".join(_NUMBER_WORDS.get(word, word) for word in text.split())
    return plain, [mention.name for mention in mentions]


def _without_relations(text: str, vocabulary: Vocabulary) -> tuple[str, list[str]]:
    """As `_plain`, with one word for each relation that the text calls one; and those relations."""
    named = Names(vocabulary.relations).mentions(text) if vocabulary.relations else []
    named = [each for each in named if text[: each.start].lower().endswith("relation ")]
    for mention in reversed(named):
        text = f"{text[: mention.start]}{_SOME_RELATION}{text[mention.end :]}"
    return _plain(text, vocabulary)[0] if named else "", [each.name for each in named]


@lru_cache(maxsize=1024)
def _own_words(directed: bool, task: Task, node_count: int) -> str:
    simple = Vocabulary(Names(["someone"]), directed, False, False)
    nodes, relations = ["someone"] * max(2, node_count), [_SOME_RELATION] * 2
    return _plain(word(simple, task, nodes, int(_SOME_K), relations).text, simple)[0]
