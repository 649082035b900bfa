"""Giving fields their roles, in the same way for every format.

The user's choice comes first, then what the format fixes, then the table of known names. In a
table, a column's place may settle what its name does not. Anything still open is asked about.
"""

import re
from collections.abc import Callable, Iterable, Sequence
from difflib import get_close_matches
from functools import partial
from itertools import chain, combinations, compress, islice, pairwise

from graphinsight_core.graphs.readers.grid import Row, counts_up
from graphinsight_core.graphs.readers.numerals import mostly_numbers
from graphinsight_core.graphs.readers.reading import EDGE_ROLES, ReadOptions
from graphinsight_core.graphs.readers.records import Parsed, Records, tidy
from graphinsight_core.graphs.readers.refusals import listed, quoted
from graphinsight_core.graphs.readers.vocabulary import (
    DIRECTION_WORDS,
    RECORD_KINDS,
    Ends,
    direction_of,
    fields_for,
    known_ends,
    known_fields,
    plain,
    words,
)

_MOST_NAMED = 30
_ROW_NUMBER = re.compile(r"column1|unnamed\d*|index|id|edgeid|row|no")
_RELATION_LIKE = re.compile(r"[_/][a-z]|[a-z]+_[a-z_]+$")
_ARROWS = {"->": True, "-->": True, "→": True, "=>": True, "--": False, "-": False, "<->": False}
_UNIX_TIMES = range(600_000_000, 2_200_000_000)
_WIDEST_EDGE_LIST = 4  # source, target, weight and time


def chosen_field(records: Records, options: ReadOptions, option: str) -> str | None:
    """The field that an option names, in any letter case, without its holder or by its number."""
    wanted: str | None = getattr(options, option)
    if wanted is None or wanted in records.fields:
        return wanted
    for number, name in enumerate(records.fields, 1):
        spellings = (name.casefold(), name.casefold().rpartition(".")[2], str(number))
        if wanted.strip().casefold() in spellings:
            return name
    choices = listed(records.fields, _MOST_NAMED)
    raise records.question(f"There is no column {quoted(wanted)}: choose from {choices}.", option)


def sole_field(
    records: Records, groups: Iterable[list[str]], fits: Callable[[str], bool], option: str
) -> str | None:
    """The one field that fits, of the best group that has any. Two that differ are asked about."""
    for group in groups:
        fitting = [name for name in group if any(records.cells(name)) and fits(name)]
        if any(records.cells(name) != records.cells(fitting[0]) for name in fitting[1:]):
            role = option.replace("node_", "nodes' ")
            message = f"Any of {listed(fitting, _MOST_NAMED)} could hold the {role}"
            raise records.question(f"{message}: choose the column.", option)
        if fitting:
            return fitting[0]
    return None


def choose_ends(parsed: Parsed, options: ReadOptions) -> Ends:
    edges = parsed.edges
    source, target, *given = (chosen_field(edges, options, role) for role in EDGE_ROLES)
    found = [Ends("source", "target")] if "source" in edges.fixed else known_ends(edges.fields)
    if not found and parsed.is_table and not (source and target):
        is_hinted = any(given) or not (options.weighted and options.related)
        found = _ends_by_place(edges, given, is_hinted=is_hinted)
    found = [ends for ends in found if {source, target} & {*ends[:2]}] or found
    if len(found) == 1:  # it completes the user's choice
        source = source or found[0][:2][1 if target == found[0].source else 0]
        target = target or found[0][:2][0 if source == found[0].target else 1]
    if source is None or target is None or source == target:
        message = (
            f"It is not clear which of {listed(edges.fields, _MOST_NAMED)} hold the ends of the "
            "edges: choose the source and target columns, and any of relations or weights."
        )
        raise edges.question(message, "source", "target", "relation", "weight")
    if found and found[0][:2] == (source, target):
        return found[0]
    return Ends(source, target, any(ends[:3] == (target, source, True) for ends in found))


def edge_roles(parsed: Parsed, ends: Ends, options: ReadOptions) -> dict[str, str]:
    """The field of each role that some field has. No field has two."""
    edges, roles = parsed.edges, {"source": ends.source, "target": ends.target}
    switches = (options.related, options.weighted, options.described)
    wanted = list(compress(("relation", "weight", "description"), switches))
    for role in wanted:
        if (name := chosen_field(edges, options, role)) in roles.values():
            raise edges.question(f"{quoted(str(name))} cannot hold the {role} as well.", role)
        roles |= {role: name} if name else {}
    for role in ("directed", *wanted):
        taken = {*roles.values(), *chain(*ends.details.values())}
        free = tuple(name for name in edges.fields if name not in taken)
        if free and role not in roles and (name := _find(role, free, parsed, ends)):
            roles[role] = name
    return roles


def _find(role: str, free: tuple[str, ...], parsed: Parsed, ends: Ends) -> str | None:
    """By the format, by a sure name, by place, or else by a likely name."""
    edges = parsed.edges
    if role in edges.fixed and role in free:
        return role
    kind = "table" if parsed.is_table else parsed.format
    likely = [g for key in (role, f"{kind} {role}") for g in known_fields(key, free, likely=True)]
    fits = partial(_values_fit, role, parsed)
    return (
        sole_field(edges, known_fields(role, free), fits, role)
        or (_field_by_place(role, edges, ends, free) if parsed.is_table else None)
        or sole_field(edges, likely, fits, role)
    )


def _values_fit(role: str, parsed: Parsed, name: str) -> bool:
    cells, is_sure = parsed.edges.cells(name), bool(fields_for(role, [name]))
    if role in ("weight", "description"):
        return is_sure or mostly_numbers(cells)
    values = list(islice(filter(str.strip, dict.fromkeys(cells)), 20))
    others = [plain(value) for value in values if direction_of(value) is None]
    if role == "directed":
        stated = {DIRECTION_WORDS.get(plain(value)) for value in values} - {None}
        # A slip of the pen among directions is an error later. But a relation may be DIRECTED too.
        is_all = all(get_close_matches(word, DIRECTION_WORDS, cutoff=0.9) for word in others)
        is_meant = is_sure or (bool(stated) and not parsed.has_relations)
        return False in stated or (is_all and is_meant)
    if mostly_numbers(values):  # ids of relations, unless the name may as well be a measure's
        are_ids = all(map(str.isdecimal, cells)) and plain(name) not in ("pred", "relationship")
        return is_sure and are_ids
    # One type for every edge says nothing of a network, but may be a pipeline's one relation.
    is_one_type = len({*map(tidy, values)}) == 1 and plain(name).endswith(("type", "interaction"))
    says_nothing = is_one_type and not (parsed.has_relations or values[0].isupper())
    is_a_caption = words(name)[-1:] == ("label",) and 2 * sum(map(bool, cells)) <= len(cells)
    are_words = {*others} - RECORD_KINDS or (parsed.has_relations and not others)
    return is_sure or bool(are_words and not (says_nothing or is_a_caption))


def _ends_by_place(edges: Records, given: Sequence[str | None], *, is_hinted: bool) -> list[Ends]:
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


def _field_by_place(role: str, edges: Records, ends: Ends, free: Sequence[str]) -> str | None:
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
