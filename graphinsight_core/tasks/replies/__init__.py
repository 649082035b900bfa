"""Reading a reply, only where every word is accounted for. Nothing here sees the truth.

A reply has up to three parts. Its working, before a mark such as "Answer:", is passed over, since
the marked answer replaces it. The answer must be plain. Reasons after it could take it back, so
they too must be made of known words, and must not state another answer.
"""

import json
import re
from collections.abc import Sequence
from contextlib import suppress
from itertools import islice

from graphinsight_core.reasoning import split_reasoning
from graphinsight_core.tasks.answers import Answer, write_answer
from graphinsight_core.tasks.query import Query
from graphinsight_core.tasks.replies.statements import read_statement, read_words
from graphinsight_core.tasks.replies.words import UNKNOWN, VALUE, Token, shape_of, tokens_of

# What starts an answer: "Answer:", a conclusion such as "So the", or a sentence with a box in it.
_MARK = re.compile(
    r"(?:^|(?<=[.!] ))[ \t*_#]*+(?:"
    r"(?P<concludes>(?:therefore|thus|hence|so),? (?=the|node|\W)|(?=(?:the )?final answer))?"
    r"(?:the )?(?:final |correct )?answers?[*_]*(?: ?:| (?:is|are)\b:?)"
    r"|(?P<sums_up>therefore|thus|hence|so),? (?=the|(?P<of_one>nodes? ))"
    r"|(?=[^.\n]{0,200}\\boxed))",
    re.IGNORECASE | re.MULTILINE,
)
_MOST_TRIES = 4
_REASON = re.compile(
    r"because|since|explanation|as (there|the|per|stated|these)|based on|this is|here s"
    r"|these (are|nodes)|there (is|are) no\b"
)
# The shape of a yes or a no that opens a reply, or that follows "is" or a colon.
_VERDICT = re.compile(r"(?:[w,\[]*|[wqE:,\[]*:[,\[]*)[Yn](?=[.,:>\[\]x]|$)")
_NEXT_QUESTION = re.compile(r"\n[^\n]*\b(?:Q|Question):.*", re.DOTALL)
# LaTeX, code fences, and the colon before a name in Turtle.
_MARKUP = re.compile(
    r"\\(?:text\w*|math\w+|left|right|[\[\]()]|(?=[{}]))|```\w*|</answer>|(?<![^\s\[,]):(?=\w)"
)
_ITEM_MARK = re.compile(r"(?m)^[ \t]*(?:[-*•+]|(\d+|[A-Za-z])[.)])[ \t]+(?=\S)")


def read_reply(query: Query, reply: str, *, is_cut_off: bool = False) -> Answer | None:
    """The answer that a reply plainly gives, or None. If cut off, it must have got to its reasons.

    >>> from graphinsight_core import make_question
    >>> from graphinsight_core.graphs.examples import example_graph
    >>> query = make_question(example_graph("paper"), "degree", ["12"]).query
    >>> [read_reply(query, each) for each in ("Node 12 has degree six.", "It is not 6.", "6 or 7")]
    [6, None, None]
    """
    if query.task is None:
        return None
    text = split_reasoning(reply)[1].replace("\r", "").strip()
    if text.lstrip("Q: \n").startswith(query.asked) and query.asked.endswith("?"):
        text = text.partition(query.asked)[2]
    text = _NEXT_QUESTION.sub("", _MARKUP.sub(" ", text.replace("<answer>", "\nAnswer: "))).strip()
    with suppress(ValueError, TypeError, KeyError, RecursionError):
        text = json.dumps(json.loads(text)["answer"], ensure_ascii=False)
    if is_cut_off:
        text = text.rpartition(" ")[0]  # its last word may be half a word
    marks = list(_MARK.finditer(text))[-_MOST_TRIES:]
    for mark in reversed(marks):
        answer = _read_passage(text[mark.end() :], query, is_cut_off)
        # "So node 5 is a neighbour" may sum up one item of a list, and not the list.
        if answer is None or (mark["of_one"] and query.wants_names):
            continue
        if mark["concludes"] is not None or mark["sums_up"]:
            return answer
        # A mark that draws no conclusion cannot overrule an answer that was given before it.
        starts = (each.end() for each in marks if each.end() < mark.start())
        lines = (re.split(r"\n|\. ", text[at : mark.start()].strip())[0] for at in starts)
        earlier = {_read_passage(line, query, False) for line in lines if query.kind != "text"}
        return answer if earlier <= {answer, None} else None
    return _read_passage(text, query, is_cut_off)


def _read_passage(text: str, query: Query, needs_reasons: bool) -> Answer | None:
    text = text.replace("\\boxed", "").strip().removeprefix("A:")
    tokens = tokens_of(_without_item_marks(text) if query.wants_names else text, query)
    if query.kind == "text":
        return None if needs_reasons else read_words(tokens)
    if query.kind == "yes_no" and (opening := _VERDICT.match(shape_of(tokens))):
        word, reasons = tokens[opening.end() - 1].text, tokens[opening.end() :]
        # "No" is a verdict in "No, it is not" and in "No because", but not in "No edge is listed".
        if word != "not" and (shape_of(reasons[:1]) != "x" or _REASON.match(reasons[0].text)):
            verdict = word in ("yes", "true")
            return verdict if _supports(reasons, verdict, query) else None
    phrases = (" ".join(token.text for token in tokens[at : at + 3]) for at in range(len(tokens)))
    ends = [*islice((at for at, words in enumerate(phrases) if _REASON.match(words)), _MOST_TRIES)]
    for end in ends if needs_reasons else [*ends, len(tokens)]:
        # A sentence with no name or number in it, such as "Sure!", changes nothing.
        said = [each for each in _sentences(tokens[:end], query) if shape_of(each).strip("w:,")]
        answers = {read_statement(sentence, query) for sentence in said}
        if len(answers) == 1 and (answer := answers.pop()) is not None:
            return answer if _supports(tokens[end:], answer, query) else None
    return None


def _supports(reasons: Sequence[Token], answer: Answer, query: Query) -> bool:
    """Whether the reasons are in known words, and neither deny the answer nor add to it."""
    shape = shape_of(reasons)
    if UNKNOWN in shape or "Y" in shape or (answer and re.search("[n0]", shape)):
        return False
    if answer is False and re.fullmatch(r"[w,.]*[q:][wq:,.]*", shape):  # as in "No, it is."
        return False
    if answer and query.kind != "yes_no":
        said = " ".join(token.text if token.role != "w" else "" for token in reasons)
        own = {token.text for token in tokens_of(write_answer(answer), query)}
        if query.wants_names:
            own.update(" ".join(re.findall(r"\bweights?((?: +(?:\d+|,|and))+)", said)).split())
        if any(role == VALUE and text not in own for role, text in reasons):
            return False
    stated = {read_statement(sentence, query) for sentence in _sentences(reasons, query)}
    return stated <= {answer, None}


def _sentences(tokens: Sequence[Token], query: Query) -> list[Sequence[Token]]:
    """A name that the graph lacks may hold a full stop, so a list of such names is one sentence."""
    sentence = r"[^.](?:.*[^.,])?" if query.task and query.task.in_words else r"[^.]+"
    return [tokens[slice(*found.span())] for found in re.finditer(sentence, shape_of(tokens))]


def _without_item_marks(text: str) -> str:
    """Bullets, or labels that count from 1 or from A. The first also ends what introduces them."""
    labels = [found[1].lower() for found in _ITEM_MARK.finditer(text) if found[1]]
    numbers = [str(number + 1) for number in range(len(labels))]
    letters = [chr(ord("a") + number) for number in range(len(labels))]
    if len(labels) == 1 or labels not in (numbers, letters):
        return text
    return _ITEM_MARK.sub("", _ITEM_MARK.sub(": ", text, count=1))
