"""Splitting delimited text into rows of cells."""

import csv
import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from io import StringIO
from itertools import islice, repeat

from graphinsight_core.errors import InputError
from graphinsight_core.graphs.readers.grid import SAMPLE, Grid, Row, filled, names_ends, width
from graphinsight_core.graphs.readers.numerals import is_number
from graphinsight_core.graphs.readers.refusals import LIMITS, check_limit

_FORMATS = {"\t": "Tab", ";": "Semicolon", "|": "Bar", ",": "Comma", " ": "Space"}
_OPENING = re.compile(r"(?:[ \t]*(?:(?:[#%]++(?:[ \t].*)?|%.*|sep=.)[ \t]*)?\n)*+")
_COMMENT_MARKS = ("#", "%")


def split_text(text: str) -> Grid:
    opening = _OPENING.match(text)
    start = opening.end() if opening else 0
    comments = [line.lstrip("#% \t") for line in text[:start].split("\n", SAMPLE)[:SAMPLE]]
    separator = _find_separator(text[start : start + 300_000])
    check_limit(text.count(separator) if separator != " " else 0, "cells")
    check_limit(text.count("\n", start) - text.count("\n\n") - SAMPLE, "edges")
    rows, lines = [], []
    for line, row in _split(text[start:], separator, text.count("\n", 0, start) + 1):
        if row and (row[0].strip() or filled(row)):
            rows.append(row)
            lines.append(line)
    check_limit(max(map(len, rows), default=0), "columns")
    grid = Grid(f"{_FORMATS[separator]}-separated", rows, lines, separator, filled(comments))
    if any(text.find(mark, start) >= 0 for mark in _COMMENT_MARKS):
        grid = _without_comments(grid)
    # SNAP and numpy put the column names in the last comment.
    for mark in (separator, " ") if grid.comments and grid.rows else ():
        names = [*_sample(grid.comments[-1], mark), []][0]
        if width(names) == grid.usual_width and names_ends(names) > names_ends(grid.rows[0]):
            return replace(grid, rows=[names, *grid.rows], lines=[1, *grid.lines])
    return grid


def _split(text: str, separator: str, first_line: int = 1) -> Iterable[tuple[int, Row]]:
    lines = text.split("\n")
    check_limit(max(map(len, lines)) // 4, "characters in one cell")
    if '"' not in text:
        return enumerate(map(str.split, lines, repeat(separator.strip(" ") or None)), first_line)
    if separator == " ":
        lines = [line.replace("\t", " ").strip() for line in lines]
    # With one more line, a quote left open on the last one shows like any other.
    return _split_quoted([f"{line}\n" for line in [*lines, ""]], separator, first_line)


def _split_quoted(lines: list[str], separator: str, first_line: int) -> Iterator[tuple[int, Row]]:
    longest = LIMITS["characters in one cell"]
    csv.field_size_limit(max(csv.field_size_limit(), longest))
    reader, done = csv.reader(lines, delimiter=separator, skipinitialspace=True), 0
    try:
        for row in reader:
            if reader.line_num > done + 1:
                # A lenient reader lets one stray quote swallow the rows below it.
                spanned = lines[done : reader.line_num]
                list(csv.reader(spanned, delimiter=separator, skipinitialspace=True, strict=True))
            yield first_line + done, row
            done = reader.line_num
    except csv.Error:
        raise InputError(
            f"A quotation mark in line {first_line + done} is never closed, "
            f"or a cell there is longer than the limit of {longest:,} characters."
        ) from None


def _sample(text: str, separator: str) -> list[Row]:
    try:
        return [row for _, row in _split(text, separator) if filled(row)]
    except InputError:  # The sample may end inside quotes; the full read reports real faults.
        return _sample(text.replace('"', ""), separator) if '"' in text else []


def _find_separator(text: str) -> str:
    """The one that splits a known header, or else most of the rows."""
    text = "".join(islice(filter(str.strip, StringIO(text)), SAMPLE))
    samples = {separator: _sample(text, separator) for separator in _FORMATS}
    split = {mark: sum(len(row) > 1 for row in rows) for mark, rows in samples.items()}
    total = max(map(len, samples.values()))
    for mark in "\t" if split["\t"] == total else "\t;|,":  # cells between tabs may hold anything
        if split[mark] > min(1, total - 1) and any(map(names_ends, samples[mark][:20])):
            return mark
    # Only spaces fit rows like "a b 1,5", and numbers between both tabs and spaces.
    rows, tabbed = samples[" "], Grid("", samples["\t"], ()).usual_width
    if len({*map(len, rows)}) == 1 and len(rows[0]) > max(2, tabbed):
        numbers = [cell for row in rows for cell in row[2:] + (row[:1] if tabbed > 1 else [])]
        if all(map(is_number, numbers)) and not any(re.search("[,;|]", r[0] + r[1]) for r in rows):
            return " "
    best = max("\t;|,", key=split.__getitem__)
    return best if split[best] and 2 * split[best] >= total else " "


def _without_comments(grid: Grid) -> Grid:
    """Drop comments, but not the edges of a node named "#tag", nor a header that starts so."""
    if grid.separator == " ":
        cut = [row[: row.index("#", 2)] if "#" in row[2:] else row for row in grid.rows]
        grid = replace(grid, rows=cut)
    marked = [n for n, row in enumerate(grid.rows) if row[0].lstrip().startswith(_COMMENT_MARKS)]
    others = [row for row in grid.rows[:SAMPLE] if not row[0].lstrip().startswith(_COMMENT_MARKS)]
    size = replace(grid, rows=others or grid.rows).usual_width
    is_numbered = len(others) > 1 and all(is_number(row[0]) for row in others[1:])

    def is_comment(number: int, row: Row) -> bool:
        if grid.separator != " " or (number == 0 and width(row) == size and names_ends(row)):
            return width(row) < min(size, 2)
        return is_numbered or len(row) != size or not row[0].strip("#%")

    comments = [n for n in marked if is_comment(n, grid.rows[n])]
    opening = [" ".join(grid.rows[n]).lstrip("#% ") for at, n in enumerate(comments) if at == n]
    return replace(grid.without(comments, "a comment"), comments=[*grid.comments, *opening])
