"""Putting parts of a file into one-line messages."""

from collections.abc import Sequence

_LONGEST_QUOTE = 40
_LONGEST_LIST = 8


def quoted(text: str) -> str:
    shown = "".join(c if c.isprintable() else " " for c in text[:_LONGEST_QUOTE])
    return f"“{shown}{'…' if len(text) > _LONGEST_QUOTE else ''}”"


def listed(texts: Sequence[str]) -> str:
    shown = ", ".join(map(quoted, texts[:_LONGEST_LIST]))
    return shown + (", …" if len(texts) > _LONGEST_LIST else "")


def line_at(text: str, offset: int) -> int:
    return text.count("\n", 0, offset) + 1
