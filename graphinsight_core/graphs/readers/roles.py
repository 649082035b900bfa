"""Giving fields their roles, in the same way for every format.

The user's choice comes first, then what the format fixes, then the table of known names. In a
table, a column's place may settle what its name does not. Anything still open is asked about.
"""

from collections.abc import Callable, Iterable
from difflib import get_close_matches
from functools import partial
from itertools import chain, compress, islice

from graphinsight_core.graphs.readers.numerals import mostly_numbers
from graphinsight_core.graphs.readers.places import ends_by_place, field_by_place
from graphinsight_core.graphs.readers.reading import EDGE_ROLES, ReadOptions
from graphinsight_core.graphs.readers.records import Parsed, Records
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
        found = ends_by_place(edges, given, is_hinted=is_hinted)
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
        or (field_by_place(role, edges, ends, free) if parsed.is_table else None)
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
    is_one_type = len(values) == 1 and plain(name).endswith(("type", "interaction"))
    says_nothing = is_one_type and not (parsed.has_relations or values[0].isupper())
    is_a_caption = words(name)[-1:] == ("label",) and 2 * sum(map(bool, cells)) <= len(cells)
    are_words = {*others} - RECORD_KINDS or (parsed.has_relations and not others)
    return is_sure or bool(are_words and not (says_nothing or is_a_caption))
