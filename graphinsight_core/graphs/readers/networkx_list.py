"""The edge lists that networkx writes by default, with lines such as "a b {'weight': 3}"."""

import re

from graphinsight_core.errors import InputError
from graphinsight_core.graphs.readers.reading import Columns, Draft, ReadOptions
from graphinsight_core.graphs.readers.refusals import MAX_EDGES, check_count

_ATTRIBUTE = re.compile(r"""(?<=[{ ])'([^']*+)': (?:np\.\w+\()?('[^']*+'|"[^"]*+"|[^,})]*+)""")


def read_networkx_list(text: str, _options: ReadOptions) -> Draft:
    check_count(text.count("\n"), 4 * MAX_EDGES, "lines")
    check_count(text.count("}\n"), MAX_EDGES, "edges")
    sources, targets, records, lines = [], [], [], []
    for line, row in enumerate(map(str.strip, text.split("\n")), 1):
        if not row or (row.startswith("#") and not row.endswith("}")):
            continue
        brace = row.find("{'") if "{'" in row else len(row) - 2
        ends = row[: brace - 1].split(row[brace - 1]) if brace > 0 and row.endswith("}") else []
        if len(ends) != 2:
            raise InputError(
                f"There are not just two names before the attributes in line {line}: "
                "if names hold spaces, write the list with another delimiter."
            )
        sources.append(ends[0])
        targets.append(ends[1])
        records.append({key: value.strip("'\"") for key, value in _ATTRIBUTE.findall(row, brace)})
        lines.append(line)
    return Draft("networkx edge list", sources, targets, Columns.from_records(records, lines))
