"""Reading a yes or a no."""

import re

from graphinsight_core.tasks.query import Query
from graphinsight_core.tasks.replies.passages import Passage

# "No" is a verdict in "No, it is not" and not in "No edge is listed twice".
_VERDICT = re.compile(
    r"\b(yes|(?:no|(?<!not )true|false)(?=['\"]?\s*(?:[,.!:;()}\n–—-]|$|because|since)"
    r"| (?:there|it|they|the|this)\b))\b",
    re.IGNORECASE,
)
_CONCLUSION = re.compile(r"\b(so|thus|therefore|hence|actually|wait|conclusion)\b", re.IGNORECASE)
_NEGATION = re.compile(r"\b(not|no|never|neither|none|cannot|without|lacks?)\b|n't", re.IGNORECASE)
_CLAUSE_END = re.compile(r"[,;:]|\b(?:because|since|but|as|so|which)\b", re.IGNORECASE)
_SUPPOSITION = re.compile(r"\b(if|whether|let's|need to|to determine|to check)\b", re.IGNORECASE)


def read_verdict(passage: Passage, query: Query) -> bool | None:
    statements = passage.statements()
    if not statements:
        return None
    stated = [(text, match) for text in statements for match in _VERDICT.finditer(text)]
    if stated:
        # A reply that opens on its verdict keeps it, unless it goes on to conclude otherwise.
        opening = [match for text, match in stated[-1:] if passage.text.startswith(text)]
        concluded = [match for text, match in stated if _CONCLUSION.search(text)]
        verdict = (concluded or opening or [stated[0][1]])[0]
        return verdict[1].lower() in ("yes", "true")
    claims = (_claim(text, passage, query) for text in statements if not _SUPPOSITION.search(text))
    return next((claim for claim in claims if claim is not None), None)


def _claim(statement: str, passage: Passage, query: Query) -> bool | None:
    cues = query.cues
    for clause in _CLAUSE_END.split(_CONCLUSION.split(statement)[-1].lower()):
        denied = re.search(cues.denies, clause)
        if not (denied or re.search(cues.affirms, clause)):
            continue
        negated = bool(_NEGATION.search(clause))
        named = [node for node in passage.nodes_in(statement) if node in query.nodes]
        if cues.compares and not re.search("equal|same", clause):
            if named[:1] == [query.nodes[1]]:  # it compares them the other way round
                return None if negated else bool(denied)
            if denied and negated:  # "not less" leaves equality open
                return None
        return bool(denied) == negated
    return None
