"""Matching a typed question to a task.

A match has to account for every word and symbol. A question scored against the wrong task's truth
misleads more than one left unscored.
"""

import re
from contextlib import suppress
from dataclasses import replace

from graphinsight_core.errors import InputError
from graphinsight_core.graphs.graph import Graph
from graphinsight_core.tasks.answers import Kind
from graphinsight_core.tasks.names import Names
from graphinsight_core.tasks.query import Query, Vocabulary, conventions, vocabulary_of, word
from graphinsight_core.tasks.questions import Question, make_question
from graphinsight_core.tasks.replies import read_reply
from graphinsight_core.tasks.replies.passages import NUMBER
from graphinsight_core.tasks.table import TASKS
from graphinsight_core.tasks.task import Solution, Task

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
_SOME_K = "987"
_DIRECTION_WORDS = {"out", "from", "weakly"}
_SAME_MEANING = (
    (r"neighbour", "neighbor"),
    (r"\b(whats|what's)\b", "what is"),
    (r"['’]s\b|(?<=\w)-(?=\w)|(?<=@ )-(?= @)|[?.,:;'\"“”()\[\]]", " "),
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

    >>> from graphinsight_core.graphs.samples import sample_graph
    >>> typed_question(sample_graph("paper"), "what's the degree of 12").truth
    6
    """
    if not (text := text.strip()):
        raise InputError("The question is empty.")
    vocabulary = vocabulary_of(graph)
    plain, nodes = _plain(text, vocabulary)
    for task in TASKS.values():
        if match := _match(plain, task, vocabulary, len(nodes)):
            k = match.groupdict().get("k")
            try:
                question = make_question(graph, task.key, nodes, int(k) if k else None)
            except InputError:
                break  # such as the weight of an edge that is not there: it has no true answer
            return replace(question, query=_as_typed(question.query, text))
    return Question(Query(vocabulary, text, tuple(dict.fromkeys(nodes))))


def nearest_question(graph: Graph, text: str) -> Question | None:
    """The task on a text's nodes whose words are most like its own. It is for offering only."""
    vocabulary = vocabulary_of(graph)
    plain, nodes = _plain(text, vocabulary)
    k = next((int(word) for word in plain.split() if word.isdecimal() and len(word) < 3), None)

    def likeness(task: Task) -> float:
        ours = {*_own_words(vocabulary, task, len(nodes)).split(), *task.label.lower().split()}
        theirs = {*plain.split()}
        return len(ours & theirs - {"@"}) / len(ours | theirs)

    for task in sorted(filter(likeness, TASKS.values()), key=likeness, reverse=True):
        with suppress(InputError):
            return make_question(graph, task.key, nodes, k)
    return None


def with_truth(question: Question, written: str) -> Question:
    """An unscored question with the truth that its asker gives, which also tells its kind.

    >>> from graphinsight_core.graphs.samples import sample_graph
    >>> asked = typed_question(sample_graph("paper"), "Which nodes are odd and below 4?")
    >>> with_truth(asked, "[1, 3]").grade("Answer: 1 and 3").exact
    True
    """
    written, query = written.strip(), question.query
    kind: Kind = "nodes"
    if written.lower() in ("yes", "no", "true", "false"):
        kind = "yes_no"
    elif re.fullmatch(NUMBER, written):
        kind = "number"
    elif re.match(r"\[?\s*\(", written) and written not in query.vocabulary.names:
        kind = "edges"
    query = replace(query, task=Task(_given, "Your own", "micro", "group", kind, "", stem=""))
    truth = read_reply(query, f"Answer: {written}")
    items = truth if isinstance(truth, frozenset) else ()
    names = [name for item in items for name in ([item] if isinstance(item, str) else item)]
    if truth is None or not all(name in query.vocabulary.names for name in names):
        raise InputError(
            "A truth is Yes or No, a number, a list of this graph's nodes as in [1, 2], "
            "or a list of edges as in [(1, 2)]."
        )
    return Question(query, truth)


def _given(*_: object) -> Solution:
    raise InputError("This question's truth was given, and cannot be worked out.")


def _match(plain: str, task: Task, vocabulary: Vocabulary, nodes: int) -> re.Match[str] | None:
    own = _own_words(vocabulary, task, nodes)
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


def _plain(text: str, vocabulary: Vocabulary) -> tuple[str, list[str]]:
    """The question's telling words and symbols with @ for each node, and those nodes."""
    for note in {note for task in TASKS.values() for note in conventions(vocabulary, task)}:
        text = text.replace(note, "")
    text = _INSTRUCTIONS.sub("", text)
    mentions = vocabulary.names.mentions(text)
    for mention in reversed(mentions):
        text = f"{text[: mention.start]} @ {text[mention.end :]}"
    text = text.lower().rstrip("!")
    for pattern, replacement in _SAME_MEANING:
        text = re.sub(pattern, replacement, text)
    plain = " ".join(_NUMBER_WORDS.get(word, word) for word in text.split())
    return plain, [mention.name for mention in mentions]


def _own_words(vocabulary: Vocabulary, task: Task, node_count: int) -> str:
    simple = Vocabulary(Names(["someone"]), vocabulary.directed, False, False)
    return _plain(word(simple, task, ["someone"] * max(2, node_count), int(_SOME_K)).text, simple)[
        0
    ]
