"""Putting text on a page so that it stays text."""

import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from html import escape
from typing import Any

import streamlit as st

from graphinsight_core.errors import InputError

# Streamlit turns these into links, emoji, icons and arrows after it has undone any escapes.
_SPECIAL_WORD = re.compile(r"://|www\.|\w@\w|:\S+:|^(<?->|<-|--|[<>~]=)$", re.IGNORECASE)


def literal(text: str) -> str:
    r"""Markdown that shows exactly this text, for elements that take nothing else.

    >>> print(literal("**bold** at www.example.org"))
    \*\*bold\*\* at ` www.example.org `
    """

    def protect(word: str) -> str:
        if not _SPECIAL_WORD.search(word):
            return re.sub(r"[!-/:-@\[-`{-~]", r"\\\g<0>", word)
        fence = "`" * (1 + max(map(len, re.findall("`+", word)), default=0))
        return f"{fence} {word} {fence}"

    return " ".join(map(protect, text.split()))


def tag(name: str, style: str, text: str) -> str:
    """HTML for one element; `style` names classes of assets/app.css, without their prefix."""
    classes = " ".join(f"gi-{part}" for part in style.split())
    return f'<{name} class="{classes}">{escape(text)}</{name}>'


def facts_html(facts: Mapping[str, str]) -> str:
    rows = (f"<dt>{escape(name)}</dt><dd>{escape(value)}</dd>" for name, value in facts.items())
    return f'<dl class="gi-facts">{"".join(rows)}</dl>'


def finding_html(heading: str, *sentences: str, source: str = "") -> str:
    """What a page leads with: its finding, a few lines that explain it, and whose answers it is."""
    lines = "".join(tag("div", "text", sentence) for sentence in sentences if sentence)
    credit = tag("div", "quiet text", source) if source else ""
    return f'<div class="gi-title"><h1>{escape(heading)}</h1>{lines}{credit}</div>'


def quiet(text: str) -> None:
    """A caption for text that may hold a user's or a model's words."""
    st.html(tag("div", "quiet text", text))


def shortened(text: str, length: int) -> str:
    return text if len(text) <= length else text[: length - 1] + "…"


@contextmanager
def plain_errors(show: Callable[[str], object] = st.error) -> Iterator[None]:
    """Shows an InputError as its message. A callback or a fragment runs outside the page's own."""
    try:
        yield
    except InputError as error:
        show(literal(str(error)))


def save_button(
    label: str, content: Callable[[], str | bytes], file_name: str, about: str, **look: Any
) -> None:
    """The content is made only when the button is pressed."""
    look |= {"icon": ":material/download:", "help": about, "key": f"get_{file_name}"}
    st.download_button(
        label, content, file_name, "application/octet-stream", on_click="ignore", **look
    )


def file_stem(title: str) -> str:
    return re.sub(r"\W+", "-", title.lower())[:60].strip("-")
