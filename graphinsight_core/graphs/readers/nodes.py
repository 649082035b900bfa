"""A graph's nodes: which ids are one node, and each one's name, type and description."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from itertools import chain

from graphinsight_core.errors import InputError
from graphinsight_core.graphs.readers.reading import NODE_ROLES, ReadOptions
from graphinsight_core.graphs.readers.records import Records, tidy, tidy_cells
from graphinsight_core.graphs.readers.refusals import left_out, listed, quoted
from graphinsight_core.graphs.readers.roles import chosen_field, sole_field
from graphinsight_core.graphs.readers.vocabulary import (
    RECORD_KINDS,
    Ends,
    fields_for,
    known_fields,
    words,
)
from graphinsight_core.graphs.summary import counted

POSITION = "position in the list"  # a field that the JSON parser adds, counting from 0
END = "_id"  # the field of ids, among what the edges say of their ends
_ID_SPACE = re.compile(r"(?i):(?:START_|END_)?ID(\(.+\))")


def _in_id_space(records: Records, name: str) -> Sequence[str]:
    """Under Neo4j's ":ID(Shop)", an id is unique only among shops."""
    cells, space = records.cells(name), _ID_SPACE.search(name)
    return [cell and f"{cell.strip()} {space[1]}" for cell in cells] if space else cells


def nodes_in_edges(edges: Records, ends: Ends, *, are_declared: bool) -> Records:
    """Each edge's source and target in turn, with whatever else the edges say of them."""

    def in_turn(sides: Iterable[Sequence[str]]) -> list[str]:
        return list(chain.from_iterable(zip(*sides, strict=True)))

    sources, targets = sides = [edges.cells(name) for name in ends[:2]]
    spaces = {space for name in ends[:2] for space in _ID_SPACE.findall(name)}
    if are_declared or (len(spaces) == 2 and not {*sources}.isdisjoint(targets)):
        sides = [_in_id_space(edges, name) for name in ends[:2]]
    ids = in_turn(sides)
    cells = {word: in_turn(map(edges.cells, pair)) for word, pair in ends.details.items()}
    if cells and not are_declared:
        # One id with two names is two nodes, and so is one number with two types.
        roles = ["id", "name", "type"] if all(map(str.isdecimal, ids)) else ["id", "name"]
        telling = [cells[word] for role in roles for word in fields_for(role, cells)]
        rows = list(zip(ids, *telling, strict=True))
        kinds = Counter(row[0] for row in set(rows) if all(row))
        ids = [f"{node} ({', '.join(more)})" if kinds[node] > 1 else node for node, *more in rows]
    cells[END] = ids
    return Records(len(ids), tuple(cells), cells.__getitem__)


class Nodes:
    """Gathers what a file says of its nodes, by their ids."""

    def __init__(self, ends: Collection[str], options: ReadOptions, *, has_relations: bool) -> None:
        self.ends, self.options, self.has_relations = ends, options, has_relations
        self.names: dict[str, str] = {}  # "" where the id has to serve
        self.texts: dict[str, dict[str, list[str]]] = {"node_type": {}, "node_description": {}}
        self.roles: dict[str, str] = {}  # the field that each role was first read from
        self.notes: list[str] = []

    def declare(self, table: Records, whose: str, *, is_separate: bool) -> None:
        """Add a table of nodes. A separate one is left out if it holds no end of any edge."""
        key = "id" if "id" in table.fixed else self._id_field(table, is_separate=is_separate)
        if key is None:
            self.notes += left_out(f"{whose}, which fits no edge", table.unused([]))
            return
        ids = _in_id_space(table, key)
        if "" in (tidied := tidy_cells(ids)):
            raise InputError(f"In {whose}, {table.place(tidied.index(''))} has no id.")
        if key != "id" or is_separate:
            self.notes.append(f"The edges' ends were found under {quoted(key)} in {whose}.")
        if (id_fields := fields_for("id", table.fields)) and key not in id_fields:
            pairs = list(zip(ids, table.cells(id_fields[0]), strict=True))  # two ids stay two nodes
            first = dict(reversed(pairs))
            ids = [node if own == first[node] else f"{node} ({own})" for node, own in pairs]
        if repeats := len(ids) - len({*ids}):
            self.notes.append(f"Records of {whose} that repeat an id were joined ({repeats:,}).")
        self.notes += left_out(whose, self.add(table, key, ids))

    def link(self) -> dict[str, str]:
        """Add the edges' ends. Gives the id of each end as it is written."""
        known = {tidy(node): node for node in reversed(self.names)}
        ids = {end: end if end in self.names else known.get(t := tidy(end), t) for end in self.ends}
        added = [node for node in dict.fromkeys(ids.values()) if node not in self.names]
        self.names |= dict.fromkeys(added, "")
        if known and added:
            count, example = counted(len(added), "node"), quoted(added[0])
            self.notes.append(f"Edges add {count} that are not declared, such as {example}.")
        seen: dict[str, str] = {}
        for node in added:  # where names are typed row by row, "Mill" beside "mill" is often a slip
            other = seen.setdefault(node.casefold().replace("\xa0", " ").rstrip("."), node)
            if other != node:
                self.notes.append(f"{quoted(other)} and {quoted(node)} were kept as two nodes.")
                break
        return ids

    def _id_field(self, table: Records, *, is_separate: bool) -> str | None:
        """Whichever field the edges call the nodes by: their id, their name or their position."""
        ends = {*map(tidy, self.ends)}
        naming = {POSITION, *fields_for("name", table.fields)}
        known = [*fields_for("id", table.fields), *filter(naming.__contains__, table.fields)]
        for fields in (known, table.fields[:50]):
            held = {n: len(ends.intersection(map(tidy, _in_id_space(table, n)))) for n in fields}
            if any(held.values()):
                return max(held, key=held.__getitem__)
        return None if is_separate else (known or table.fields)[0]

    def joined(self, role: str, gap: str) -> dict[str, str]:
        return {node: gap.join(texts) for node, texts in self.texts[role].items()}

    def add(self, table: Records, key: str, ids: Sequence[str]) -> dict[str, int]:
        """Note each record's name, type and description. Gives the values left out, by field."""
        # The user's choice is about the first table.
        options = ReadOptions(described=self.options.described) if self.roles else self.options
        naming, roles = node_roles(table, key, options, has_relations=self.has_relations)
        self.roles = roles | ({"node_name": naming[0]} if naming else {}) | self.roles
        labels = {name: tidy_cells(table.cells(name)) for name in naming}
        for node, *choices in zip(ids, *labels.values(), strict=True):
            earlier, name = self.names.get(node), next(filter(None, choices), "")
            if key != END and earlier and name and name != earlier:
                both = listed([earlier, name])
                raise InputError(f"The id {quoted(node)} belongs to two nodes: {both}.")
            self.names[node] = earlier or name
        for role, field in roles.items():
            for node, text in dict.fromkeys(zip(ids, tidy_cells(table.cells(field)), strict=True)):
                if role == "node_type" and text.startswith(":"):  # Neo4j's ":Person:Actor"
                    text = text[1:].replace(":", ", ")
                if text and text not in self.texts[role].setdefault(node, []):
                    self.texts[role][node].append(text)
        unused, names = table.unused({key, POSITION, *naming, *roles.values()}), self.names
        for field in [field for field in naming if field != key]:
            pairs = zip(labels[field], ids, strict=True)
            if lost := sum(label not in ("", names[node]) for label, node in pairs):
                unused[field] = lost
        return unused


def node_roles(
    table: Records, key: str, options: ReadOptions, *, has_relations: bool
) -> tuple[list[str], dict[str, str]]:
    """The fields to take a node's name from, the best first, and those of its other roles."""
    name, kind, description = (chosen_field(table, options, role) for role in NODE_ROLES)
    filled = (field for field in table.fields if any(table.cells(field)))
    free = tuple(field for field in filled if field not in (name, kind, description))
    naming = [name] if name else ["name"] if "name" in table.fixed else fields_for("name", free)
    labels = [field for field in free if words(field)[-1:] == ("label",) and field != key][:1]
    if labels == naming[:1] != [] and _is_a_type(table, key, naming, is_in_doubt=has_relations):
        naming = naming[1:]
    kinds = [*known_fields("type", free), [field for field in labels if field not in naming]]
    kinds = [[n for n in group if not {*table.cells(n)} <= {"", *RECORD_KINDS}] for group in kinds]
    kind = kind or sole_field(table, kinds, bool, "node_type")
    if options.described and not description:
        description = sole_field(table, known_fields("description", free), bool, "node_description")
    # Neo4j and igraph number their nodes, and keep the user's own ids as a property.
    own_ids = [field for field in free if field != key and words(field) == ("id",) == words(key)]
    if key == POSITION:
        own_ids = fields_for("id", free) or [n for n in free if n != key and not naming]
    if own_ids and all(re.fullmatch(r"n?\d+", cell) for cell in table.cells(key)):
        naming = [*naming, own_ids[0]]
    roles = {"node_type": kind, "node_description": description if options.described else None}
    naming += [key] if _ID_SPACE.search(key) else []
    return naming, {role: field for role, field in roles.items() if field}


def _is_a_type(table: Records, key: str, naming: list[str], *, is_in_doubt: bool) -> bool:
    """Some tools call a node's name its label, and others its type. Names tell nodes apart."""
    pairs = zip(table.cells(key), table.cells(naming[0]), strict=True)
    labelled = {node: label for node, label in pairs if label}
    labels, names = {*labelled.values()}, {*chain(*map(table.cells, naming[1:]))} - {""}
    if not names:  # so the ids would have to be the names
        return 2 * len(labels) <= len(labelled) + 1 > 2 and not re.search(r"\d", "".join(labelled))
    if is_in_doubt and len(labels) == len(labelled) and labels.isdisjoint([*names, *labelled]):
        message = f"Any of {listed(naming)} could hold the nodes' names: choose the column."
        raise table.question(message, "node_name", "node_type")
    return len(names) >= len(labels) < len(labelled)
