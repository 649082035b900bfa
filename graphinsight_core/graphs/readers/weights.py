"""Finding the weights and reading them."""

from collections.abc import Sequence
from itertools import islice
from typing import NamedTuple

from graphinsight_core.graphs.readers.columns import named_column
from graphinsight_core.graphs.readers.numerals import is_number, mostly_numbers, parse_numbers
from graphinsight_core.graphs.readers.reading import ColumnError, Draft, ReadOptions
from graphinsight_core.graphs.readers.refusals import listed, quoted
from graphinsight_core.graphs.readers.vocabulary import is_weight_name, weight_names, words
from graphinsight_core.graphs.summary import counted

_BOOKKEEPING = {"id", "key", "suid", "index", "unnamed", "column", "label", "name"}
_MOST_COLUMNS_TRIED = 12


class Weights(NamedTuple):
    column: str | None
    values: Sequence[float | None]
    notes: list[str]


def read_weights(draft: Draft, options: ReadOptions) -> Weights:
    unweighted = [None] * len(draft.sources)
    if not options.weighted:
        return Weights(None, unweighted, [])
    if options.weight is not None:
        column = named_column(options.weight, draft.columns.names)
        return _parse(draft, column, options)
    candidates = draft.weight_candidates
    if candidates is None:
        candidates = weight_names(draft.columns.names)
    for column in candidates[:_MOST_COLUMNS_TRIED]:
        if is_weight_name(column):
            return _parse(draft, column, options)
        if _holds_numbers(draft, column):
            weights = _parse(draft, column, options)
            note = f"{quoted(column)} was taken as the weight."
            return weights._replace(notes=[note, *weights.notes])
    return Weights(None, unweighted, _note_unused_numbers(draft))


def _holds_numbers(draft: Draft, column: str) -> bool:
    return mostly_numbers(list(islice(filter(None, draft.columns.cells(column)), 200)))


def _note_unused_numbers(draft: Draft) -> list[str]:
    unused = [
        column
        for column in draft.columns.names[:_MOST_COLUMNS_TRIED]
        if column not in (draft.source, draft.target, draft.relation)
        and _BOOKKEEPING.isdisjoint(words(column))
        and _holds_numbers(draft, column)
    ]
    return [f"The numbers in {listed(unused)} were not taken as weights."] if unused else []


def _parse(draft: Draft, column: str, options: ReadOptions) -> Weights:
    cells = draft.columns.cells(column)

    def place(text: str) -> str:
        return draft.columns.place(cells.index(text))

    distinct = dict.fromkeys(cells)
    filled = [text for text in distinct if text.strip()]
    if not filled:
        note = f"{quoted(column)} is empty, so the graph has no weights."
        return Weights(None, [None] * len(cells), [note])
    mark = draft.decimal or options.decimal
    values, notes = parse_numbers(filled, mark, draft.likely_decimal, place)
    for text, value in values.items():
        if value is None:
            fault = (
                "has another decimal mark than expected" if is_number(text) else "is not a number"
            )
            raise ColumnError(
                f"The weight {quoted(text)} ({place(text)}) {fault}: "
                "correct it, choose another weight column or ignore the weights.",
                draft.columns.names,
            )
    if len(filled) < len(distinct):
        blanks = [edge for edge, text in enumerate(cells) if text not in values]
        notes.append(
            f"A weight of 1 was given to {counted(len(blanks), 'edge')} with none "
            f"(first: {draft.columns.place(blanks[0])})."
        )
    return Weights(column, [values.get(text, 1) for text in cells], notes)
