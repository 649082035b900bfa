"""GraphInsight: why language models misread graphs, and what helps.

The names in `__all__` are the public interface. The modules below this one are internal.
"""

from graphinsight_core.api import (
    compare,
    describe,
    diagnose,
    load_run,
    make_prompt,
    open_model,
    probe,
    read_graph,
    run,
)
from graphinsight_core.errors import InputError
from graphinsight_core.graphs.graph import Edge, Graph
from graphinsight_core.plans import Method
from graphinsight_core.tasks.answers import Grade
from graphinsight_core.tasks.questions import Question, make_question

__all__ = [
    "Edge",
    "Grade",
    "Graph",
    "InputError",
    "Method",
    "Question",
    "compare",
    "describe",
    "diagnose",
    "load_run",
    "make_prompt",
    "make_question",
    "open_model",
    "probe",
    "read_graph",
    "run",
]
