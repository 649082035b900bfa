"""Matching a typed question to a task.

A match has to account for every word. A question scored against the wrong task's truth misleads
more than one left unscored.
"""

import re
from dataclasses import replace

from graphinsight_core.errors import InputError
from graphinsight_core.graphs.graph import Graph
from graphinsight_core.tasks.names import Names
from graphinsight_core.tasks.query import Query, Vocabulary, conventions, vocabulary_of, word
from graphinsight_core.tasks.questions import Question, make_question
from graphinsight_core.tasks.table import TASKS
from graphinsight_core.tasks.task import Task

_NUMBER_WORDS = {
    word: str(number)
    for words in ("one two three four five", "first second third fourth fifth", "1st 2nd 3rd 4th")
    for number, word in enumerate(words.split(), 1)
}
_INSTRUCTIONS = re.compile(
    r"(?i)\b(note that the \d+-order|list the answers?( directly)? (in|as)) .*"
)
_SAME_MEANING = (
    (r"neighbour", "neighbor"),
    (r"\b(whats|what's)\b", "what is"),
    (r"['’]s\b|[^\w@\s]", " "),
    (r"\bvertices\b", "nodes"),
    (r"\b(node|nodes|vertex)\s+(?=@)", ""),
    (r"\b((in|of) (this|the) (graph|network)|please|the|an?|all|any|there)\b", ""),
    (r"\bout\s+(?=degree|neighbor)", ""),
    (r"\b(largest|greatest|biggest|heaviest|maximum|max)\b", "highest"),
    (r"\b(linked|adjacent|joined)\b", "connected"),
    (r"^\s*(q\s)?\s*((what|who|which) (is|are)|find|list|name|give me|tell me)?\b", ""),
)


def typed_question(graph: Graph, text: str) -> Question:
    """A question in the user's words: scored if it matches a task, otherwise without a truth.

    >>> from graphinsight_core.graphs.samples import sample_graph
    >>> typed_question(sample_graph("paper"), "what's the degree of 12").truth
    6
    """
    if not (text := text.strip()):
        raise InputError("The question is empty.")
    vocabulary = vocabulary_of(graph)
    asked = text
    for note in {note for task in TASKS.values() for note in conventions(vocabulary, task)}:
        asked = asked.replace(note, "")
    plain, nodes = _plain(asked, vocabulary.names)
    for task in TASKS.values():
        patterns = (_own_wording(vocabulary, task, len(nodes)), task.paraphrases)
        if match := next(filter(None, (re.fullmatch(p, plain) for p in patterns)), None):
            k = match.groupdict().get("k")
            try:
                question = make_question(graph, task.key, nodes, int(k) if k else None)
            except InputError:
                break  # such as the weight of an edge that is not there: it has no true answer
            return replace(question, query=_as_typed(question.query, task, text))
    return Question(Query(vocabulary, text, tuple(dict.fromkeys(nodes))))


def _as_typed(query: Query, task: Task, text: str) -> Query:
    """Keep the user's words, and add what the task's own wording makes clear."""
    if query.vocabulary.directed and not query.text.startswith(text):
        return replace(query, text=f"{text} In other words: {query.text}")
    missing = [note for note in conventions(query.vocabulary, task) if note not in text]
    return replace(query, text=" ".join([text, *missing]))


def _plain(text: str, names: Names) -> tuple[str, list[str]]:
    """The question's telling words with @ for each node, and those nodes."""
    text = _INSTRUCTIONS.sub("", text)
    mentions = names.mentions(text)
    for mention in reversed(mentions):
        text = f"{text[: mention.start]} @ {text[mention.end :]}"
    text = text.lower()
    for pattern, replacement in _SAME_MEANING:
        text = re.sub(pattern, replacement, text)
    plain = " ".join(_NUMBER_WORDS.get(word, word) for word in text.split())
    return plain, [mention.name for mention in mentions]


def _own_wording(vocabulary: Vocabulary, task: Task, node_count: int) -> str:
    stand_in, k = "someone", 987
    simple = replace(vocabulary, self_loops=False, parallel_edges=False)
    text = word(simple, task, [stand_in] * max(2, node_count), k).text
    return re.escape(_plain(text, Names([stand_in]))[0]).replace(str(k), r"(?P<k>\d+)")
