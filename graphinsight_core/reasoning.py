"""Telling a model's thinking from its reply, by the tags that models put around it."""

import re

_ASIDE_TAG = r"[\w:]*(?:think|thought|reason|reflect|analysis|scratch)\w*"
_ASIDE_ENDS = re.compile(
    rf"[<\[◁]/{_ASIDE_TAG}[>\]▷]|<\|end_of_thought\|>|<\|channel\|>final<\|message\|>", re.I
)
_ASIDE_STARTS = re.compile(
    rf"[<◁]\|?{_ASIDE_TAG}\|?[>▷]|(?-i:\[THINK\w*\])|<\|channel\|>analysis", re.I
)


def split_reasoning(reply: str) -> tuple[str, str]:
    """What a reply marks as thinking, and the rest. Thinking that was never closed runs to the end.

    >>> split_reasoning("<think>It may be 2.</think>3")
    ('<think>It may be 2.</think>', '3')
    """
    end = max((closing.end() for closing in _ASIDE_ENDS.finditer(reply)), default=0)
    start = opening.start() if (opening := _ASIDE_STARTS.search(reply, end)) else len(reply)
    return reply[:end] + reply[start:], reply[end:start]
