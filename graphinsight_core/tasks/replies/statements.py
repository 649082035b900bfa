"""Reading one plain statement, by its shape. The roles in a shape are those of words.py."""

import re
from collections.abc import Sequence
from itertools import groupby

from graphinsight_core.tasks.answers import Answer, answer_of_names, parse_number, plain_words
from graphinsight_core.tasks.query import Query
from graphinsight_core.tasks.replies.words import VALUE, Token, shape_of, stem, tokens_of

# Values, with the brackets around them and the marks between them; or an empty list.
_RUN = re.compile(r"\[*+[VE](?:[\[\],>]*+[VE])*+(?:,?\])*|\[0?\]|0|n(?=q)")
_STARTS_A_QUESTION, _CANNOT_END = ("is", "are", "do", "does", "did"), ("is", "are", ":", "and")
_SOURCE = re.compile(r"\b(given|provided|context|information|facts)\b")
# The shapes that a run of each kind may have.
_ITEMS = r"V(?:,?V)*"
_LISTS = {
    "nodes": re.compile(rf"{_ITEMS}|\[V\](?:,?\[V\])*"),
    "sequence": re.compile(rf"{_ITEMS}|V(?:>V)+"),
    "edges": re.compile(r"(?:\[V,V(?:,V)?\],?)+|(?:V>V(?:,|$))+"),
}


def read_statement(tokens: Sequence[Token], query: Query) -> Answer | None:
    """The one run of values in a sentence whose other words are the question's, or harmless."""
    if tokens[0].text in _STARTS_A_QUESTION or tokens[-1].text in _CANNOT_END:
        return None
    if query.kind == "yes_no":
        return _question_affirmed(tokens, query)
    tokens = _with_unknown_names(_no_nodes_as_none(tokens), query) if query.wants_names else tokens
    shape = shape_of(tokens)
    is_accounted_for = re.fullmatch(r"[Vqw:,\[\]]*", _RUN.sub("V", shape))
    if not is_accounted_for or shape.count("[") > shape.count("]"):
        return None
    answers: set[Answer | None] = set()
    for run in _RUN.finditer(shape):
        before, after = shape[: run.start()], shape[run.end() :]
        stands_as_answer = before.rstrip(",")[-1:] in ("", ":") and not after.strip(",]")
        if "E" in run[0] and VALUE not in run[0] and not stands_as_answer:
            continue  # it only repeats the question
        is_mixed = "E" in run[0] and not stands_as_answer  # as in "For node 3, 4 and 5"
        if is_mixed or not _is_given_as_answer(tokens, *run.span(), query):
            return None
        answers.add(_read_run(tokens[run.start() : run.end()], query))
    return answers.pop() if len(answers) == 1 else None


def _is_given_as_answer(tokens: Sequence[Token], start: int, end: int, query: Query) -> bool:
    """Harmless words can still make something else of a value that they stand beside."""
    before, after = (" ".join(t.text for t in part) for part in (tokens[:start], tokens[end:]))
    if not re.search("[VE]", shape_of(tokens[start:end])):  # "None is given" claims nothing
        return tokens[start].text != "not" and not _SOURCE.search(f"{before} {after}")
    if not query.wants_names:  # "one of them" and "6 to 12" are no amounts
        return not re.match(r"of\b|\w+ \d", after)
    if not tokens[end - 1].text.isdecimal():
        return after.partition(" ")[0] != "s"  # "Ann's friend" is not Ann
    is_a_count = end - start == 1 and re.search(r"\b(has|have|there (is|are))$", before)
    counts_a_noun = shape_of(tokens[end:]).startswith(("q", "w"))  # as in "3 nodes"
    return not (is_a_count or counts_a_noun)


def _read_run(run: Sequence[Token], query: Query) -> Answer | None:
    values = [token.text for token in run if token.role in "VE"]
    if query.kind == "number":
        return parse_number(values[0]) if len(values) == 1 else None
    shape = re.sub(",+", ",", shape_of(run).replace("E", "V")).replace("[,", "[").replace(",]", "]")
    pattern = _LISTS.get(query.kind, _LISTS["nodes"])
    layers = range(min(3, len(shape) - len(shape.lstrip("["))) + 1)
    # Brackets around the whole list are its own, and say nothing about its items.
    insides = [shape[layer:].removesuffix("]" * layer) for layer in layers]
    insides.append(shape.removesuffix("]"))  # a prefill may have opened it
    if "VV" in shape and not all(map(str.isdecimal, values)):
        return None
    if not values or (query.kind != "edges" and any(map(pattern.fullmatch, insides))):
        return answer_of_names(query.kind, values, query.vocabulary.directed)
    gives_pairs = query.kind == "edges" or bool(query.task and query.task.ranks_degrees)
    if not (gives_pairs and any(map(_LISTS["edges"].fullmatch, insides))):
        return None
    remaining, ends = iter(values), list[str]()
    for item in re.findall(r"V>V|V,V(?:,V(?=\]))?", shape):
        first, second, *weight = (next(remaining) for _ in range(item.count("V")))
        if weight and parse_number(weight[0]) is None:
            return None
        ends += [first, second] if query.kind == "edges" else [first]  # or (node, degree)
    return answer_of_names(query.kind, ends, query.vocabulary.directed)


def _no_nodes_as_none(tokens: Sequence[Token]) -> list[Token]:
    said = " ".join(token.text for token in tokens)
    is_none = re.fullmatch(r"(there (are|is) )?no( (nodes?|vertices|edges?|one))?|false", said)
    return [Token("0", said)] if is_none else list(tokens)


def _with_unknown_names(tokens: list[Token], query: Query) -> list[Token]:
    """Where an item of a list is plainly a name, it counts though the graph has no such node."""
    if query.task and query.task.in_words:
        start, end = _without_frame(tokens)
        inner = ("-",) if query.kind == "edges" else ("-", "(", ")")  # as in "Sci-Fi (2)"
        parts = groupby(tokens[start:end], lambda it: it.role in ",[]>" and it.text not in inner)
        items = [[*part] if is_mark else [_as_one_name([*part])] for is_mark, part in parts]
        return [*tokens[:start], *(token for item in items for token in item), *tokens[end:]]
    shape, names = shape_of(tokens), query.vocabulary.names
    # Only between brackets, and only if it is written as a known name beside it is.
    capitals = {text[0].isupper() for role, text in tokens if role in "VE" and text[0].isalpha()}
    for item in reversed([*re.finditer(r"(?<=[\[,])\?{1,3}(?=[,\]])", shape)]):
        words = [token.text for token in tokens[item.start() : item.end()]]
        is_inside = shape.count("[", 0, item.start()) > shape.count("]", 0, item.start())
        is_like_a_name = all(word.isalnum() and word[0].isupper() in capitals for word in words)
        if is_inside and is_like_a_name and not any(map(names.has_word, words)):
            tokens[item.start() : item.end()] = [Token(VALUE, " ".join(words))]
    return tokens


def _as_one_name(words: Sequence[Token]) -> Token:
    is_known = len(words) == 1 and words[0].role in "VE0"
    return words[0] if is_known else Token(VALUE, plain_words(" ".join(w.text for w in words)))


def _without_frame(tokens: Sequence[Token]) -> tuple[int, int]:
    """Where the answer starts and ends, if a sentence that repeats the question surrounds it."""
    shape = shape_of(tokens)
    start, end = len(shape) - len(shape.lstrip("qwE:,.")), len(shape.rstrip("qwE:,."))
    frame = re.sub(r"[,.]", "", shape[:start] + shape[end:])
    return (start, end) if start < end and (":" in frame or len(frame) > 2) else (0, len(shape))


def read_words(tokens: Sequence[Token]) -> str | None:
    start, end = _without_frame(tokens)
    words = plain_words(" ".join(token.text for token in tokens[start:end]))
    return re.sub(r"^(in|at|on) (the )?", "", words) or None


def _question_affirmed(tokens: Sequence[Token], query: Query) -> bool | None:
    """True if the sentence is the question as a statement, and False if it is that, denied."""

    def telling(words: Sequence[Token]) -> list[str]:
        kept = (w for w in words if w.role not in "w:,.[]n" or w.text in ("from", "to", "by"))
        return [stem(word.text) for word in kept if word.text != "any"]

    question = tokens_of(query.asked.partition("?")[0], query)
    denials = shape_of(tokens).count("n")
    if "n" in shape_of(question) or denials > 1 or not telling(tokens):
        return None
    return not denials if telling(tokens) == telling(question) else None
