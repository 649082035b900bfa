"""Turning bytes into text."""

import math
import re

from graphinsight_core.errors import InputError

# In order of trust. The library's own ranking judges prose, and mistakes short lists of names.
_ENCODINGS = ["utf_8", "utf_16", "cp1252"]
_CONTROL = re.compile(r"[\x00-\x08\x0e-\x1a]")
_CODE_FENCE = re.compile(r"\A(\s*)```[\w-]*[ \t]*(?=\n)")


def decode(data: bytes) -> tuple[str, list[str]]:
    """Gives the text, with plain line ends, and what was assumed."""
    from charset_normalizer import from_bytes

    matches = from_bytes(
        data, cp_isolation=_ENCODINGS, threshold=math.inf, preemptive_behaviour=False
    )
    match = min(matches, key=lambda match: _ENCODINGS.index(match.encoding), default=None)
    if match is None or _is_binary(str(match)[:1000]):
        raise InputError("The file is not text in a known encoding: save it as UTF-8.")
    text = str(match).lstrip("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
    if not text.strip():
        raise InputError("The file is empty.")
    notes = ["The text is not UTF-8, and was read as Western European (Windows-1252)."]
    return _without_code_fence(text), notes if match.encoding == "cp1252" else []


def _is_binary(head: str) -> bool:
    return len(_CONTROL.findall(head)) > max(4, len(head) // 20)


def _without_code_fence(text: str) -> str:
    """Text copied from a chat brings its fence along. Line numbers stay as they are."""
    inside, fenced = _CODE_FENCE.subn(r"\1", text, count=1)
    return inside.rstrip().removesuffix("```") if fenced else text
