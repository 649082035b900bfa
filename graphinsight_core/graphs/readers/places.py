"""The few layouts of a table in which a column's place tells its role, whatever its name."""

import re
from collections.abc import Sequence
from itertools import combinations, pairwise

from graphinsight_core.graphs.readers.grid import Row, counts_up
from graphinsight_core.graphs.readers.numerals import mostly_numbers
from graphinsight_core.graphs.readers.records import Records
from graphinsight_core.graphs.readers.refusals import quoted
from graphinsight_core.graphs.readers.vocabulary import Ends, fields_for, known_fields, plain

_ROW_NUMBER = re.compile(r"column1|unnamed\d*|index|id|edgeid|row|no")
_RELATION_LIKE = re.compile(r"[_/][a-z]|[a-z]+_[a-z_]+$")
_ARROWS = {"->": True, "-->": True, "→": True, "=>": True, "--": False, "-": False, "<->": False}
_UNIX_TIMES = range(600_000_000, 2_200_000_000)
_WIDEST_EDGE_LIST = 4  # source, target, weight and time


def ends_by_place(edges: Records, given: Sequence[str | None], *, is_hinted: bool) -> list[Ends]:
    """One pair, or none if the user has to be asked. The `given` fields have other roles."""
    has_header = not all(name.startswith("column ") for name in edges.fields)
    aside = {*given, *(name for name in fields_for("relation", edges.fields) if len(name) > 1)}
    cells = {name: _sample(edges, name) for name in edges.fields[:50] if name not in aside}
    names = [name for name in cells if any(cells[name])]
    if has_header and len(names) > 2 and _ROW_NUMBER.fullmatch(plain(names[0])):
        # In "id, parent, name" the id is a node; in "id, buyer, seller" it numbers the rows.
        meetings = [_meet(cells[one], cells[other]) for one, other in pairwise(names[:3])]
        names = names if plain(names[0]) == "id" and meetings == [True, False] else names[1:]
    naming, *others = (fields_for(role, names[:2]) for role in ("name", "weight", "description"))
    if len(names) < 2 or any(others) or len(naming + fields_for("id", names[:2])) > 1:
        return []  # a table of nodes, or one that has lost a column
    columns = [cells[name] for name in names]
    if names[2:] and not (has_header or is_hinted) and _may_be_otherwise(columns):
        return []
    place = _place_of_target(columns, has_header=has_header)
    if place is None or (names[2:] and known_fields("relation", (names[place],), likely=True)):
        return []
    note = f"{quoted(names[0])} and {quoted(names[place])} were taken as the ends."
    is_obvious = not has_header and place == 1 and len(edges.fields) <= 3
    one_way = place == 2 and all(map(_ARROWS.get, columns[1]))
    return [Ends(names[0], names[place], one_way, notes=() if is_obvious else (note,))]


def _place_of_target(columns: list[Row], *, has_header: bool) -> int | None:
    """The source is in the first column."""
    if len(columns) == 2:
        return 1
    first, second, third, *rest = columns
    if rest and not has_header and (rest[1:] or (len(first) > 4 and counts_up(first))):
        return None
    # In triples, words stand between two columns that share nodes or have far more values.
    are_few = not has_header and 2 * len({*second}) <= min(len({*first}), len({*third}))
    are_nodes = _meet(first, third) or (are_few and not mostly_numbers(third))
    are_triples = are_nodes and not (rest or mostly_numbers(second) or _meet(first, second))
    if are_triples or {*second} <= _ARROWS.keys():
        return 2
    if len(columns) <= _WIDEST_EDGE_LIST and (mostly_numbers(third) or _meet(first, second)):
        return 1
    # In a wider table, the first two must be the only columns of words that share any.
    worded = [place for place, cells in enumerate(columns) if not mostly_numbers(cells)]
    meeting = [(m, n) for m, n in combinations(worded, 2) if _meet(columns[m], columns[n])]
    return 1 if meeting == [(0, 1)] else None


def _may_be_otherwise(columns: list[Row]) -> bool:
    """Whether rows that would pass for "u v weight" look as much like triples or timed contacts."""
    first, second, third = columns[:3]
    if all(map(_RELATION_LIKE.match, second)) and not any(map(_RELATION_LIKE.match, first)):
        return mostly_numbers(third) and not _meet(first, third)  # as in "Ann born_in 1990"
    if not all(cell.isdecimal() and len(cell) < 20 for cell in first + second + third):
        return False
    one, two, three = ({*map(int, cells)} for cells in columns[:3])
    are_few = 2 <= len(two) <= min(len(one), len(three)) / 2
    are_triples = are_few and (len(one & three) > len(one & two) + 1 or max(two) < len(two))
    has_ids_last = len(three) > 1 and three == {*range(len(three))}  # OpenKE's "head tail relation"
    are_times = first == sorted(first, key=int) and min(one) > max(two | three)
    are_contacts = are_times and 3 * len(two & three) >= len(two | three) > 2
    return len(first) >= 8 and (are_triples or has_ids_last or are_contacts)


def field_by_place(role: str, edges: Records, ends: Ends, free: Sequence[str]) -> str | None:
    """Words between or after the ends are relations, and numbers after them are weights."""
    place, fields = edges.fields.index(free[0]), edges.fields
    if role == "relation" and len(fields) == 3:
        cells = _sample(edges, free[0])
        are_words = all(re.match(r"\W*[^\W\d]", cell) for cell in cells)
        is_repeated = len({*cells}) < len(cells) and not re.search(r"\d\d", " ".join(cells))
        is_placed = place == 1 or (free[0] == "column 3" and is_repeated)
        return free[0] if are_words and is_placed and not fields_for("description", free) else None
    after = "".join(fields[fields.index(ends.target) + 1 :][:1])
    if role != "weight" or after not in free or not re.fullmatch(r"(column|v|x)?\d+", plain(after)):
        return None
    # Where others have a weight, a temporal edge list has a time, and a wide table an id.
    cells, is_wide = _sample(edges, after), len(fields) > _WIDEST_EDGE_LIST
    is_long = all(3 < len(cell) <= 10 and cell.isdecimal() for cell in cells)
    is_other = is_long and (is_wide or all(int(cell) in _UNIX_TIMES for cell in cells))
    return after if mostly_numbers(cells) and not is_other else None


def _sample(edges: Records, name: str) -> Row:
    return [cell.strip() for cell in edges.cells(name)[:5000]]


def _meet(one: Row, other: Row) -> bool:
    """Whether two columns share a value, as an edge's two ends usually do."""
    return bool({*one} & {*other} - {""})
