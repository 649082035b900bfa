"""Reading a yes or a no."""

import re

from graphinsight_core.tasks.query import Query
from graphinsight_core.tasks.replies.passages import CONCLUSION, Passage

_YES = "yes|true|oui|sí|sì|sim|ja|evet|tak|да|是的?|对|はい|네|예"
_NO = "no|false|non|não|nein|hayır|nie|nee|нет|不是?|否|没有|いいえ|아니요|아니오"
# "No" is a verdict in "No, it is not" and not in "No edge is listed twice".
_VERDICT = re.compile(
    rf"\W*(?:yes\b|(?:{_YES}|(?P<no>{_NO}))(?=['\"]?\s*(?:[,.!:;()}}\n–—，。、！-]|$|because|since)"
    r"| (?:there|it|they|the|this)\b))",
    re.IGNORECASE,
)
_NEGATION = re.compile(r"\b(not|no|never|neither|none|cannot|without|lacks?)\b|n't", re.IGNORECASE)
_CLAUSE_END = re.compile(
    r"[,;:](?! \S+,| \S+ and )|\b(?:because|since|but|as|so|which)\b", re.IGNORECASE
)
_THE_GRAPH = re.compile(r"\b(?:(?:the|this) (?:\w+ )?(?:graph|network)|it|there)\b")
_THE_NODES = re.compile(r"\b(?:they|both|these|it|there|which)\b|^ is\b")


def stated_verdict(text: str) -> bool | None:
    """The yes or no that a text starts with."""
    return None if (found := _VERDICT.match(text)) is None else not found["no"]


def read_verdict(passage: Passage, query: Query) -> bool | None:
    conclusion = CONCLUSION.split(passage.text)[-1]
    for text in (conclusion, passage.text):
        if (verdict := stated_verdict(text)) is not None:
            return verdict
    claims = {_claim(clause, passage, query) for clause in _CLAUSE_END.split(conclusion.lower())}
    return claims.pop() if len(claims := claims - {None}) == 1 else None


def _claim(clause: str, passage: Passage, query: Query) -> bool | None:
    """What a clause says of the asked nodes, or of the graph, in the question's own terms."""
    cues, denied = query.cues, re.search(query.cues.denies, clause)
    if not (denied or re.search(cues.affirms, clause)):
        return None
    named = passage.nodes_in(
        re.sub(r"degree (of |is )?\d+(?! is)|\(\d+\)|weight( of)? \d+", "", clause)
    )
    subject = _THE_NODES if query.nodes else _THE_GRAPH
    if set(named) != set(query.nodes) if named else not subject.search(clause):
        return None
    negated = bool(_NEGATION.search(clause))
    if cues.compares and not re.search("equal|same", clause):
        if not named or (denied and negated):  # "not less" leaves equality open
            return None
        if named[0] == query.nodes[1]:  # it compares them the other way round
            return None if negated else bool(denied)
    return bool(denied) == negated
