"""GraphInsight: why language models misread graphs, and what helps.

The names in `__all__` are the public interface. The modules below this one are internal.
"""

from os import PathLike

from graphinsight_core.errors import InputError
from graphinsight_core.graphs import readers as _readers
from graphinsight_core.graphs.graph import Edge, Graph
from graphinsight_core.tasks.answers import Grade
from graphinsight_core.tasks.questions import Question, make_question

__all__ = ["Edge", "Grade", "Graph", "InputError", "Question", "make_question", "read_graph"]


def read_graph(
    path: str | PathLike[str],
    *,
    source: str | None = None,
    target: str | None = None,
    weight: str | None = None,
    directed: bool | None = None,
) -> Graph:
    """Read a graph file of any known format, or raise `InputError`.

    `source`, `target` and `weight` name the columns, and `directed` sets the direction, where the
    reader's own choice is wrong.
    """
    options = _readers.ReadOptions(source, target, weight, directed=directed)
    return _readers.read_file(path, options).graph
