"""Writing to the terminal."""

import json
import re
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from io import TextIOWrapper
from typing import Any

from graphinsight_core.models.server.model import SILENCE_ADVICE

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def write_utf8() -> None:
    """Whatever the locale, so that a name survives a pipe."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")


def _harmless(text: str) -> str:
    """Show control characters rather than obey them."""
    return _CONTROL.sub(lambda control: repr(control[0])[1:-1], text)


def say(text: str) -> None:
    print(_harmless(text))


def say_json(value: Any) -> None:
    print(json.dumps(value))


def complain(text: str) -> None:
    print(_harmless(f"graphinsight: {text}"), file=sys.stderr)


@contextmanager
def progress() -> Iterator[Callable[[str, float | None], None]]:
    """One line that rewrites itself and then goes, where a person is watching. Advice stays."""
    advised = False

    def show(text: str) -> None:
        nonlocal advised
        text, advice, _ = text.partition(f". {SILENCE_ADVICE}")
        if advice and not advised:
            advised = True
            complain(f"{text}{advice}.")
        if sys.stderr.isatty():
            line = _harmless(text)
            print(f"\r{line:<79.79}\r", end="", file=sys.stderr, flush=True)

    try:
        yield lambda activity, share: show(activity if share is None else f"{activity} {share:.0%}")
    finally:
        show("")
